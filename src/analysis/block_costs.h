/* The costs of sampled blocks of malloc's. Each carries its own sampling error, so any measure may
 * take them beside its other costs, in any mode. */
#ifndef SL_ANALYSIS_BLOCK_COSTS_H
#define SL_ANALYSIS_BLOCK_COSTS_H

#include "analysis/cost.h"

/* What a block adds to a measure. */
typedef enum {
    SL_BLOCK_BYTES_ONLY, /* as an object's buffer does, which is no object */
    SL_BLOCK_BYTES_AND_COUNT,
} sl_block_quantities;

/* Whether it is known when a block was alive. Only then is it part of a level. */
static inline bool sl_block_has_life(const sl_malloc_block *block)
{
    return !block->is_brief && !block->has_unseen_frees;
}

/* What a block adds to a level, at the moment of its birth. */
sl_cost sl_block_birth_cost(const sl_malloc_block *block, sl_block_quantities quantities);

/* What a block that was freed takes from a level. It cancels the birth, and its error too. */
sl_cost sl_block_death_cost(const sl_malloc_block *block, sl_block_quantities quantities);

/* What a block adds to all that was allocated. A carried one adds nothing. */
sl_cost sl_block_allocation_cost(const sl_malloc_block *block, sl_block_quantities quantities);

/* Makes a cost part of a change since some time. The loss of a block from before then does not
 * cancel an error, but adds one. */
static inline void sl_block_cost_since(sl_cost *cost, uint64_t from_ns)
{
    if (cost->is_of_blocks && cost->variance.size < 0 && cost->born_ns < from_ns)
        cost->variance = (sl_amount){-cost->variance.size, -cost->variance.count};
}

/* Read the blocks that no object owns: each change to what is alive, and each allocation. */
void sl_read_native(const sl_cost_reader *reader);
void sl_read_native_allocations(const sl_cost_reader *reader);

/* Reads those of them that nothing pointed to at the end. */
void sl_read_native_lost(const sl_cost_reader *reader);

/* Reads how they changed over the second half of the recording. */
void sl_read_native_growth(const sl_cost_reader *reader);

#endif
