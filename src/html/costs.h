/* The cost table of all of a page's processes, and how it is made to fit the page. */
#ifndef SL_HTML_COSTS_H
#define SL_HTML_COSTS_H

#include "analysis/cost_table.h"
#include "html/pruning.h"

/* Adds one process's table to the page's, whose periods get longer as they must. */
void sl_page_costs_add(sl_cost_table *costs, const sl_cost_table *more, bool is_estimated);

/* Interns the names that the page has for each frame, so that the room for all texts is known. */
void sl_page_costs_name_frames(const sl_stack_table *stacks);

/* Appends the frames, the stacks, the cells and each measure's rows to the page, in at most `room`
 * bytes if it can. For that it may make periods longer, and prune stacks. */
sl_pruning sl_page_costs_pack(sl_cost_table *costs, const sl_stack_table *stacks, size_t room,
                              sl_vector *html);

#endif
