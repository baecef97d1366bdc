/* Lists the part of the growth measure that comes from sampled blocks. */
#ifndef SL_ANALYSIS_BLOCK_GROWTH_H
#define SL_ANALYSIS_BLOCK_GROWTH_H

#include "analysis/leaks.h"

/* Fills in `block_growth`, once the leaks' overlap is removed. It has what the leaks of blocks
 * gained, and the large buffers that sampled objects' growth leaves out. */
void sl_block_growth_list(sl_leaks *leaks, const sl_recording *recording,
                          const sl_stack_table *stacks, const uint32_t *stack_ids);

#endif
