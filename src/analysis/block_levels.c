#include "analysis/block_levels.h"

#include "analysis/curves.h"
#include "util/containers.h"

static sl_block_group group_of(const sl_malloc_block *block)
{
    if (block->is_native)
        return SL_BLOCKS_NATIVE;
    if (!(block->flags & SL_BLOCK_OF_RUNTIME))
        return SL_BLOCKS_OF_EXTENSIONS;
    bool is_table = block->flags & SL_BLOCK_EXAMINED && !block->at.class_name;
    return block->size < SL_BIG_BUFFER_BYTES || is_table ? SL_BLOCKS_SMALL : SL_BLOCKS_BIG;
}

static size_t first_at_or_after(const uint64_t *times, size_t count, uint64_t time_ns)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = (low + count) / 2;
        if (times[middle] < time_ns)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static void add(sl_block_sum *sum, sl_block_sum more, double sign)
{
    sum->bytes += sign * more.bytes;
    sum->count += sign * more.count;
    sum->variance += sign * more.variance;
}

sl_block_level *sl_block_levels_at(const sl_recording *recording, const uint64_t *times,
                                   size_t count)
{
    sl_block_level *levels = sl_zeroed(count + 1, sizeof *levels);
    const sl_vector *lists[] = {&recording->native.blocks, &recording->native.inherited};
    for (size_t list = 0; list < SL_COUNT_OF(lists); list++) {
        SL_FOR_EACH (const sl_malloc_block, block, lists[list]) {
            if (block->is_brief)
                continue;
            sl_block_sum sum = {block->bytes, block->count,
                                block->bytes * (block->bytes - block->size)};
            size_t from = list ? 0 : first_at_or_after(times, count, block->life.from_ns);
            add(&levels[from].of[group_of(block)], sum, 1);
            add(&levels[first_at_or_after(times, count, block->life.to_ns)].of[group_of(block)],
                sum, -1);
        }
    }
    for (size_t i = 1; i < count; i++) {
        for (sl_block_group group = 0; group < SL_BLOCK_GROUPS; group++)
            add(&levels[i].of[group], levels[i - 1].of[group], 1);
    }
    return levels;
}

uint64_t sl_blocks_highest_ns(const sl_recording *recording, sl_range range)
{
    sl_vector changes = SL_VECTOR_OF(sl_point);
    SL_FOR_EACH (const sl_malloc_block, block, &recording->native.blocks) {
        if (!block->is_brief && sl_range_has(range, block->life.from_ns))
            sl_append(&changes, &(sl_point){block->life.from_ns, block->bytes});
        if (!block->is_brief && sl_range_has(range, block->life.to_ns))
            sl_append(&changes, &(sl_point){block->life.to_ns, -block->bytes});
    }
    sl_points_sort(&changes);
    sl_point highest = {range.from_ns, 0};
    double level = 0;
    SL_FOR_EACH (const sl_point, change, &changes) {
        level += change->value;
        highest = level > highest.value ? (sl_point){change->time_ns, level} : highest;
    }
    sl_vector_free(&changes);
    return highest.time_ns;
}
