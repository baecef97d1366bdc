#include "recorder/native_blocks.h"

#include <errno.h>

#include "recorder/metadata_cache.h"
#include "recorder/recorder.h"

enum {
    ROWS_PER_RECORD = 128,
    KNOWN_FLAGS = SL_BLOCK_INHERITED * 2 - 1,
};

typedef struct {
    uint64_t id;
    sl_sampled_block block;
} live_block;

typedef struct {
    size_t rows;
    uint64_t last_id;
    int64_t last_time;
} open_record;

sl_native_blocks sl_native_blocks_new(void)
{
    return (sl_native_blocks){.live = SL_TABLE_OF(live_block, uint64_t)};
}

/*  | interval | least covered size | */
void sl_native_blocks_describe(sl_recorder *recorder)
{
    const sl_native_blocks *own = &recorder->native;
    sl_recorder_emit_numbers(recorder, SL_TAG_NATIVE,
                             (uint64_t[]){own->interval_bytes, own->least_covered_bytes}, 2);
}

static void finish(sl_recorder *recorder, open_record *open)
{
    if (open->rows > 0)
        sl_recorder_emit(recorder, SL_TAG_BLOCKS);
    *open = (open_record){0};
}

/*  born     | change and flags | time step | id step |          size | replaced | where |
 *  brief    | change and flags | time step | count | duration | size | replaced | where |
 *  changed  | change and flags | time step | id step |                          | where |
 *  freed    | change and flags | time step | id step |
 *  where    | stack | native stack | thread | owner | */
static void encode(sl_recorder *recorder, open_record *open, const sl_sampled_block *block)
{
    sl_record *record = &recorder->record;
    int64_t time = (int64_t)(sl_recorder_since_start(recorder, block->time_ns) / SL_SAMPLE_UNIT_NS);
    sl_record_number(record, block->flags << SL_BLOCK_CHANGE_BITS | block->change);
    sl_record_signed(record, time - open->last_time);
    open->last_time = time;
    if (block->change == SL_BLOCK_BRIEF) {
        sl_record_number(record, block->count);
        sl_record_number(record, block->duration_ns / SL_SAMPLE_UNIT_NS);
    } else {
        sl_record_signed(record, (int64_t)(block->id - open->last_id));
        open->last_id = block->id;
    }
    if (block->change == SL_BLOCK_BORN || block->change == SL_BLOCK_BRIEF) {
        sl_record_number(record, block->size);
        sl_record_number(record, block->replaced_size);
    }
    const uint32_t where[] = {block->stack, block->native_stack, block->thread, block->owner};
    for (size_t i = 0; block->change != SL_BLOCK_FREED && i < SL_COUNT_OF(where); i++)
        sl_record_number(record, where[i]);
    if (++open->rows == ROWS_PER_RECORD)
        finish(recorder, open);
}

static bool is_valid(const sl_recorder *recorder, const sl_sampled_block *block)
{
    if (block->change > SL_BLOCK_BRIEF || block->flags > KNOWN_FLAGS ||
        (block->change == SL_BLOCK_BRIEF ? !block->count : !block->id))
        return false;
    if (block->change != SL_BLOCK_CHANGED && block->change != SL_BLOCK_FREED &&
        block->size < (block->change == SL_BLOCK_BRIEF ? block->count : 1))
        return false;
    return block->change == SL_BLOCK_FREED ||
           (sl_knows_stack(recorder, block->stack) &&
            sl_knows_stack(recorder, block->native_stack) &&
            sl_knows_name(recorder, block->thread) && sl_knows_name(recorder, block->owner));
}

static void keep_for_next_piece(sl_recorder *recorder, const sl_sampled_block *block)
{
    sl_table *live = &recorder->native.live;
    uint32_t entry = block->change == SL_BLOCK_BORN ? sl_table_intern(live, &block->id)
                                                    : sl_table_find(live, &block->id);
    if (!entry) {
        sl_recorder_check(recorder, block->change == SL_BLOCK_BORN ? ENOMEM : 0);
        return;
    }
    sl_sampled_block *kept = &((live_block *)sl_table_entry(live, entry))->block;
    sl_sampled_block birth = block->change == SL_BLOCK_BORN ? *block : *kept;
    *kept = *block;
    kept->change = SL_BLOCK_BORN;
    kept->time_ns = birth.time_ns;
    kept->size = birth.size;
    kept->replaced_size = birth.replaced_size;
    if (block->change == SL_BLOCK_FREED)
        sl_table_remove(live, entry);
}

bool sl_native_blocks_write(sl_recorder *recorder, const sl_sampled_block *blocks, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!blocks || !is_valid(recorder, &blocks[i]))
            return false;
    }
    for (size_t i = 0; recorder->rotation.number && i < count; i++) {
        if (blocks[i].change != SL_BLOCK_BRIEF)
            keep_for_next_piece(recorder, &blocks[i]);
    }
    open_record open = {0};
    for (size_t i = 0; i < count; i++)
        encode(recorder, &open, &blocks[i]);
    finish(recorder, &open);
    return true;
}

void sl_native_blocks_keep_names(sl_recorder *recorder)
{
    SL_FOR_EACH (const live_block, live, &recorder->native.live.entries) {
        sl_metadata_cache_keep_name(&recorder->metadata, live->block.thread);
        sl_metadata_cache_keep_name(&recorder->metadata, live->block.owner);
    }
}

void sl_native_blocks_repeat(sl_recorder *recorder)
{
    if (!recorder->native.interval_bytes)
        return;
    sl_native_blocks_describe(recorder);
    open_record open = {0};
    SL_FOR_EACH (const live_block, live, &recorder->native.live.entries) {
        if (live->id)
            encode(recorder, &open, &live->block);
    }
    finish(recorder, &open);
}
