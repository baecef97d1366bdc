#include "analysis/large_buffers.h"

#include <math.h>

#include "analysis/block_costs.h"
#include "format/format.h"
#include "util/containers.h"

enum {
    /* A free is in the file by this much later. */
    WRITE_DELAY_NS = 150000000,
};

/* An estimate from few blocks that comes out low gets a low error too. So the variance is half as
 * much again, and is as if its stack had two samples more. It stays whole, so that sums are exact.
 */
static void take_widened(const sl_cost_reader *reader, sl_cost cost, double stack_samples)
{
    cost.variance.size = round(cost.variance.size * (1.5 + 2 / fmax(stack_samples, 1)));
    reader->take(reader, &cost);
}

void sl_replay_objects(const sl_recording *recording, sl_event_visitor *visit, void *context)
{
    if (sl_takes_buffers_from_blocks(recording))
        sl_recording_replay_uncovered(recording, visit, context);
    else
        sl_recording_replay(recording, visit, context);
}

bool sl_is_large_buffer(const sl_recording *recording, const sl_malloc_block *block)
{
    double least = recording->native.least_covered_bytes;
    return least > 0 && block->size >= least && block->flags & SL_BLOCK_OF_RUNTIME &&
           !block->is_native && !block->is_ownerless && block->at.stack;
}

/* The collections that had run by a block's birth or free, whose times are rounded down. */
static size_t collections_by(const sl_recording *recording, uint64_t time_ns)
{
    size_t low = 0;
    for (size_t high = recording->collections.count; low < high;) {
        size_t middle = high - (high - low) / 2;
        if (sl_collection_ns(recording, middle) / SL_SAMPLE_UNIT_NS <= time_ns / SL_SAMPLE_UNIT_NS)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

/* ---- Allocated ---- */

/* An object counts with its last size. So a buffer that was replaced or given back does not. */
static bool counts_as_allocated(const sl_recording *recording, const sl_malloc_block *block)
{
    bool is_last = block->flags & SL_BLOCK_COLLECTED || block->life.to_ns == SL_NEVER_NS;
    return is_last && !block->is_carried && sl_is_large_buffer(recording, block);
}

void sl_read_allocated_buffers(const sl_cost_reader *reader)
{
    const sl_recording *recording = reader->recording;
    if (!sl_takes_buffers_from_blocks(recording))
        return;
    double *samples = sl_zeroed(recording->stacks.count, sizeof *samples);
    SL_FOR_EACH (const sl_malloc_block, block, &recording->native.blocks)
        samples[block->at.stack] += counts_as_allocated(recording, block) ? block->samples : 0;
    SL_FOR_EACH (const sl_malloc_block, block, &recording->native.blocks) {
        if (!counts_as_allocated(recording, block))
            continue;
        sl_malloc_block whole = *block;
        whole.gained_bytes = whole.bytes;
        take_widened(reader, sl_block_allocation_cost(&whole, SL_BLOCK_BYTES_ONLY),
                     samples[block->at.stack]);
    }
    free(samples);
}

/* ---- Alive ---- */

/* A sweep frees what the marking before it found dead. */
sl_buffer_life sl_buffer_life_of(const sl_recording *recording, const sl_malloc_block *block)
{
    sl_buffer_life life = {block, .end = SIZE_MAX};
    life.first = block->is_carried ? 0 : collections_by(recording, block->life.from_ns) + 1;
    if (block->life.to_ns != SL_NEVER_NS)
        life.end =
            collections_by(recording, block->life.to_ns) + !(block->flags & SL_BLOCK_COLLECTED);
    return life;
}

/* Whether the recording has all that its last collection freed. */
static bool has_last_sweep(const sl_recording *recording)
{
    if (recording->cycles.count == 0)
        return true;
    const sl_cycle *last = sl_vector_at(&recording->cycles, recording->cycles.count - 1);
    uint64_t swept_ns = last->phase_ns[SL_PHASE_SWEEP_END];
    return !last->phase_ns[SL_PHASE_MARK_END] ||
           (swept_ns && (recording->ending == SL_ENDING_COMPLETE ||
                         swept_ns + WRITE_DELAY_NS <= recording->wall_ns));
}

/* A buffer that met only the last collection may still wait for its sweep. It is taken to be dead
 * if most earlier ones from its stack died in their first. */
static void drop_unswept(const sl_recording *recording, sl_vector *lives)
{
    size_t last = recording->collections.count;
    double *survival = sl_zeroed(recording->stacks.count, sizeof *survival);
    SL_FOR_EACH (const sl_malloc_block, block, &recording->native.blocks) {
        sl_buffer_life life = sl_buffer_life_of(recording, block);
        if (life.first >= last || !sl_is_large_buffer(recording, block))
            continue;
        if (!block->is_brief && life.end > life.first)
            survival[block->at.stack] += block->samples;
        else if (block->flags & SL_BLOCK_COLLECTED)
            survival[block->at.stack] -= block->samples;
    }
    sl_buffer_life *all = lives->items;
    size_t kept = 0;
    for (size_t i = 0; i < lives->count; i++) {
        if (all[i].first != last || all[i].end != SIZE_MAX || survival[all[i].block->at.stack] >= 0)
            all[kept++] = all[i];
    }
    lives->count = kept;
    free(survival);
}

static void count_samples(const sl_recording *recording, const sl_vector *lives)
{
    double *samples = sl_zeroed(recording->stacks.count, sizeof *samples);
    SL_FOR_EACH (const sl_buffer_life, life, lives)
        samples[life->block->at.stack] += life->end > recording->collections.count;
    SL_FOR_EACH (sl_buffer_life, life, lives)
        life->stack_samples = samples[life->block->at.stack];
    free(samples);
}

sl_vector sl_buffer_lives(const sl_recording *recording)
{
    sl_vector lives = SL_VECTOR_OF(sl_buffer_life);
    if (!sl_takes_buffers_from_blocks(recording))
        return lives;
    SL_FOR_EACH (const sl_malloc_block, block, &recording->native.blocks) {
        if (!sl_block_has_life(block) || !sl_is_large_buffer(recording, block))
            continue;
        sl_buffer_life life = sl_buffer_life_of(recording, block);
        if (life.first < life.end && life.first <= recording->collections.count)
            sl_append(&lives, &life);
    }
    if (!has_last_sweep(recording))
        drop_unswept(recording, &lives);
    count_samples(recording, &lives);
    return lives;
}

static void take_at(const sl_cost_reader *reader, const sl_buffer_life *life, sl_cost cost,
                    size_t collection)
{
    cost.time.from_ns = cost.time.to_ns = sl_collection_ns(reader->recording, collection);
    cost.born_ns = sl_collection_ns(reader->recording, life->first);
    take_widened(reader, cost, life->stack_samples);
}

void sl_read_buffer_life(const sl_cost_reader *reader, const sl_buffer_life *life, size_t from,
                         size_t until)
{
    if (life->first >= from && life->first <= until)
        take_at(reader, life, sl_block_birth_cost(life->block, SL_BLOCK_BYTES_ONLY), life->first);
    if (life->end >= from && life->end <= until)
        take_at(reader, life, sl_block_death_cost(life->block, SL_BLOCK_BYTES_ONLY), life->end);
}

void sl_read_live_buffers(const sl_cost_reader *reader)
{
    sl_vector lives = sl_buffer_lives(reader->recording);
    SL_FOR_EACH (const sl_buffer_life, life, &lives)
        sl_read_buffer_life(reader, life, 0, reader->recording->collections.count);
    sl_vector_free(&lives);
}
