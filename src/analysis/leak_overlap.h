/* Counts each leaked byte once, where both objects and sampled blocks show it.
 *
 * Objects that pile up keep the bytes that they report, and a library's blocks that go with them
 * become theirs. Where the objects are the coarser sample, the blocks give their size. A container
 * goes to the blocks, which know the line that grows it. */
#ifndef SL_ANALYSIS_LEAK_OVERLAP_H
#define SL_ANALYSIS_LEAK_OVERLAP_H

#include "analysis/leaks.h"

/* Reduces or empties leaks of either sort. */
void sl_leaks_remove_overlap(sl_leaks *leaks, const sl_recording *recording,
                             const sl_stack_table *stacks, const uint32_t *stack_ids);

#endif
