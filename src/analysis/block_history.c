#include "analysis/block_history.h"

#include <math.h>

#include "slotlight/native.h"
#include "util/containers.h"

enum {
    /* The level is read this often in a slice, so as to find the troughs between garbage. */
    READINGS_PER_SLICE = 8,
    READINGS = SL_SLICES * READINGS_PER_SLICE,
    LONG_LIFE_SLICES = 2,
};

sl_block_times sl_block_times_of(const sl_recording *recording, const sl_work_clock *clock)
{
    sl_block_times times = {recording, clock, SL_NEVER_NS, .last_full = -1};
    double last = 0;
    SL_FOR_EACH (const sl_cycle, cycle, &recording->cycles) {
        uint64_t start_ns = cycle->phase_ns[SL_PHASE_START];
        times.ends_with_full = cycle->is_closing && recording->ending == SL_ENDING_COMPLETE;
        times.closing_ns = times.ends_with_full ? start_ns : SL_NEVER_NS;
        if (cycle->is_closing)
            continue;
        times.settled = last;
        last = sl_work_position(clock, start_ns);
        times.last_full = cycle->is_full ? last : times.last_full;
    }
    return times;
}

static size_t reading_after(const sl_block_times *times, uint64_t wall_ns)
{
    return (size_t)fmin(sl_work_position(times->clock, wall_ns) * READINGS_PER_SLICE + 1, READINGS);
}

static void choose_census(sl_block_history *history, const sl_block_times *times,
                          const sl_vector *blocks)
{
    double before_closing = 0;
    double at_end = 0;
    SL_FOR_EACH (const sl_malloc_block *, each, blocks) {
        const sl_malloc_block *block = *each;
        before_closing +=
            !block->is_brief && block->life.to_ns >= times->closing_ns ? block->bytes : 0;
        at_end += block->life.to_ns == SL_NEVER_NS ? block->bytes : 0;
    }
    history->is_gone = at_end < before_closing / 10;
    history->until_ns = history->is_gone ? times->closing_ns : SL_NEVER_NS;
}

static size_t count_cycles_begun(const sl_block_times *times, uint64_t wall_ns)
{
    const sl_cycle *cycles = times->recording->cycles.items;
    size_t first = 0;
    for (size_t end = times->recording->cycles.count; first < end;) {
        size_t middle = (first + end) / 2;
        if (cycles[middle].phase_ns[SL_PHASE_START] <= wall_ns)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

/* Whether two collections began in a block's life, so that the first one spared it. */
static bool has_survived(const sl_block_times *times, const sl_malloc_block *block)
{
    return count_cycles_begun(times, block->life.to_ns) >=
           count_cycles_begun(times, block->life.from_ns) + 2;
}

/* A lazy sweep frees garbage while the program makes more, which would fill the troughs. So a
 * block's use ends as the collection that frees it begins. */
static uint64_t end_of_use(const sl_block_times *times, const sl_malloc_block *block)
{
    const sl_cycle *cycles = times->recording->cycles.items;
    size_t begun = count_cycles_begun(times, block->life.to_ns);
    return begun ? sl_greater_of(cycles[begun - 1].phase_ns[SL_PHASE_START], block->life.from_ns)
                 : block->life.to_ns;
}

/* A block that the program frees counts a little longer, so that the moment between the two halves
 * of a realloc is no trough. */
static void add_block(sl_block_history *history, const sl_block_times *times,
                      const sl_malloc_block *block, double changes[READINGS + 2])
{
    bool is_kept = sl_block_history_keeps(history, block);
    bool is_collected = !is_kept && block->flags & SL_BLOCK_COLLECTED;
    size_t from = reading_after(times, block->life.from_ns);
    size_t to = is_collected ? reading_after(times, end_of_use(times, block))
                             : sl_lesser_of(reading_after(times, block->life.to_ns) + 1, READINGS);
    to = is_kept ? READINGS + 1 : to;
    changes[from] += block->bytes;
    changes[to] -= block->bytes;
    if (to >= from + (size_t)LONG_LIFE_SLICES * READINGS_PER_SLICE) {
        for (size_t at = from / READINGS_PER_SLICE + 1; at * READINGS_PER_SLICE < to; at++)
            history->held.at[at] += block->bytes;
    }
    if (block->size > history->biggest_survivor && has_survived(times, block))
        history->biggest_survivor = block->size;
    if (!is_kept)
        return;
    history->variance += block->bytes * (block->bytes - block->size);
    if (!history->biggest || block->size > history->biggest->size)
        history->biggest = block;
}

static sl_slices find_rises(const double changes[READINGS + 2], double end)
{
    double level = 0;
    for (size_t reading = 0; reading <= READINGS; reading++)
        level += changes[reading];
    sl_levels floors = {{0}};
    double floor = level;
    for (size_t reading = READINGS + 1; reading-- > 0;) {
        floor = fmin(floor, level);
        floors.at[reading / READINGS_PER_SLICE] = round(fmax(floor, 0));
        level -= changes[reading];
    }
    for (size_t slice = (size_t)ceil(end) + 1; slice <= SL_SLICES; slice++)
        floors.at[slice] = floors.at[slice - 1];
    return sl_lasting_rises(&floors);
}

static sl_slices find_resizes(const sl_block_history *history, const sl_block_times *times,
                              const sl_vector *blocks)
{
    sl_levels sizes = {{0}};
    SL_FOR_EACH (const sl_malloc_block *, block, blocks) {
        size_t last = sl_slice_of(sl_work_position(times->clock, (*block)->life.to_ns));
        for (size_t slice = sl_slice_of(sl_work_position(times->clock, (*block)->life.from_ns));
             slice <= last; slice++)
            sizes.at[slice + 1] = fmax(sizes.at[slice + 1], (*block)->size);
    }
    sizes.at[SL_SLICES] = history->biggest ? history->biggest->size : 0;
    return sl_lasting_rises(&sizes);
}

sl_block_history sl_block_history_of(const sl_block_times *times, const sl_vector *blocks)
{
    sl_block_history history = {.end = SL_SLICES};
    choose_census(&history, times, blocks);
    double changes[READINGS + 2] = {0};
    double kept = 0;
    SL_FOR_EACH (const sl_malloc_block *, block, blocks) {
        if (!(*block)->is_brief)
            add_block(&history, times, *block, changes);
        if (sl_block_history_keeps(&history, *block))
            kept += (*block)->bytes;
        else if ((*block)->flags & SL_BLOCK_COLLECTED)
            history.collected_bytes += (*block)->bytes;
    }
    if ((!times->ends_with_full || history.is_gone) && history.collected_bytes > kept / 10)
        history.end = floor(times->settled);
    history.rises = find_rises(changes, history.end);
    history.resizes = find_resizes(&history, times, blocks);
    return history;
}

double sl_block_history_most_held(const sl_block_history *history, double position)
{
    double most = 0;
    for (size_t slice = 0; slice <= sl_slice_of(position); slice++)
        most = fmax(most, history->held.at[slice]);
    return most;
}
