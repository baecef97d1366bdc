/* Finds leaks in the sampled blocks of malloc's, by the principle of leaks.h: what a site never
 * gives back must come steadily, or in a container's ever bigger steps.
 *
 * A block is charged to the line that asked for it, so these name the line that grows a container.
 * They are sampled by bytes, so they show a few big objects in every mode. */
#ifndef SL_ANALYSIS_BLOCK_LEAKS_H
#define SL_ANALYSIS_BLOCK_LEAKS_H

#include "analysis/leaks.h"

/* Fills in `of_blocks` and `blocks`. They may overlap the objects' leaks; see leak_overlap.h. */
void sl_block_leaks_find(sl_leaks *leaks, const sl_recording *recording,
                         const sl_stack_table *stacks, const uint32_t *stack_ids);

#endif
