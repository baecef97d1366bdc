/* The cost tables of all of a page's processes, and how they are made to fit the page. */
#ifndef SL_HTML_COSTS_H
#define SL_HTML_COSTS_H

#include "html/pruning.h"

typedef struct {
    uint64_t period_ns; /* of the page; a table's own may be shorter */
    sl_vector tables;   /* sl_packed_costs, by process */
    size_t bytes_max;   /* of those, before their periods are made longer */
    unsigned estimated; /* a bit for each measure of which some row has a draw */
} sl_page_costs;

sl_page_costs sl_page_costs_new(void);
void sl_page_costs_free(sl_page_costs *costs);

/* Adds one process's table. Periods get longer as they must. */
void sl_page_costs_add(sl_page_costs *costs, const sl_cost_table *more, bool is_estimated);

/* Appends the frames, the stacks, the cells and each measure's rows to the page, in at most `room`
 * bytes if it can. For that it may make periods longer, and prune stacks. */
sl_pruning sl_page_costs_pack(sl_page_costs *costs, const sl_stack_table *stacks, size_t room,
                              sl_vector *html);

#endif
