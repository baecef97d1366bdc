/* The grids that hold a page's frames, stacks, cells and rows. */
#ifndef SL_HTML_COST_GRIDS_H
#define SL_HTML_COST_GRIDS_H

#include "analysis/cost_table.h"
#include "html/packing.h"

typedef struct {
    sl_grid cells;
    sl_grid rows[SL_MEASURES];
} sl_cost_grids;

/* `estimated` has a bit for each measure of which some row has a draw. */
sl_cost_grids sl_cost_grids_new(unsigned estimated);
void sl_cost_grids_free(sl_cost_grids *grids);

/* Adds the table of one process. */
void sl_cost_grids_add(sl_cost_grids *grids, const sl_cost_table *costs);

/* Appends the grids to the page, after those of the frames and the stacks that the cells have. */
void sl_cost_grids_pack(const sl_cost_grids *grids, const sl_stack_table *stacks, sl_vector *html);

/* Interns the names that the page has for each frame, so that the room for all texts is known. */
void sl_cost_grids_name_frames(const sl_stack_table *stacks);

#endif
