#include "analysis/block_costs.h"

#include <math.h>

#include "reader/weights.h"
#include "util/containers.h"

/* Figures are whole multiples of a step, so that their sums are exact and what died comes to 0. */
static double round_to(double value, double step)
{
    return round(value / step) * step;
}

/* Each sample that was taken with the chance p adds 1 - p times the square of what it stands for.
 */
static sl_cost cost_of(const sl_malloc_block *block, double bytes, sl_block_quantities quantities)
{
    double count = quantities == SL_BLOCK_BYTES_AND_COUNT ? block->count : 0;
    double doubt = fmax(1 - block->samples / block->count, 0) / block->samples;
    return (sl_cost){.at = block->at,
                     .amount = {round(bytes), round_to(count, 1.0 / SL_WEIGHT_PARTS)},
                     .time = {block->life.from_ns, block->life.from_ns},
                     .is_of_blocks = true,
                     .variance = {round_to(bytes * bytes * doubt, 4096),
                                  round_to(count * count * doubt, 1.0 / SL_WEIGHT_PARTS)},
                     .born_ns = block->is_carried ? 0 : block->life.from_ns};
}

sl_cost sl_block_birth_cost(const sl_malloc_block *block, sl_block_quantities quantities)
{
    sl_cost cost = cost_of(block, block->bytes, quantities);
    cost.is_carried = block->is_carried;
    cost.time = (sl_range){cost.born_ns, cost.born_ns};
    return cost;
}

sl_cost sl_block_death_cost(const sl_malloc_block *block, sl_block_quantities quantities)
{
    sl_cost cost = cost_of(block, block->bytes, quantities);
    cost.amount = (sl_amount){-cost.amount.size, -cost.amount.count};
    cost.variance = (sl_amount){-cost.variance.size, -cost.variance.count};
    cost.time = (sl_range){block->life.to_ns, block->life.to_ns};
    return cost;
}

sl_cost sl_block_allocation_cost(const sl_malloc_block *block, sl_block_quantities quantities)
{
    if (block->is_carried)
        return cost_of(block, 0, SL_BLOCK_BYTES_ONLY);
    sl_cost cost = cost_of(block, block->gained_bytes, quantities);
    if (block->is_brief) {
        cost.time = block->life;
        cost.steps = block->samples;
    }
    return cost;
}

static void take(const sl_cost_reader *reader, sl_cost cost)
{
    reader->take(reader, &cost);
}

void sl_read_native(const sl_cost_reader *reader)
{
    SL_FOR_EACH (const sl_malloc_block, block, &reader->recording->native.blocks) {
        if (!block->is_native || !sl_block_has_life(block))
            continue;
        take(reader, sl_block_birth_cost(block, SL_BLOCK_BYTES_AND_COUNT));
        if (block->life.to_ns != SL_NEVER_NS)
            take(reader, sl_block_death_cost(block, SL_BLOCK_BYTES_AND_COUNT));
    }
}

void sl_read_native_allocations(const sl_cost_reader *reader)
{
    SL_FOR_EACH (const sl_malloc_block, block, &reader->recording->native.blocks) {
        if (block->is_native && !block->is_carried)
            take(reader, sl_block_allocation_cost(block, SL_BLOCK_BYTES_AND_COUNT));
    }
}

void sl_read_native_lost(const sl_cost_reader *reader)
{
    SL_FOR_EACH (const sl_malloc_block, block, &reader->recording->native.blocks) {
        if (block->is_lost && sl_block_has_life(block))
            take(reader, sl_block_birth_cost(block, SL_BLOCK_BYTES_AND_COUNT));
    }
}

static void take_if_late(const sl_cost_reader *reader, const sl_cost *given)
{
    uint64_t half_ns = reader->recording->wall_ns / 2;
    sl_cost cost = *given;
    sl_block_cost_since(&cost, half_ns);
    if (cost.time.from_ns >= half_ns && !cost.is_carried)
        take(reader->context, cost);
}

void sl_read_native_growth(const sl_cost_reader *reader)
{
    if (!reader->is_replaced)
        sl_read_native(
            &(sl_cost_reader){reader->recording, .take = take_if_late, .context = (void *)reader});
}
