#include "recorder/lane.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "base/hash.h"
#include "recorder/epochs.h"
#include "recorder/recorder.h"
#include "recorder/tally.h"

static sl_lane *create(sl_recorder *recorder)
{
    if (!recorder->handle.closed_lanes)
        recorder->handle.closed_lanes = calloc(1, sizeof(sl_lane));
    sl_lane *lane = recorder->handle.closed_lanes;
    sl_chunk *chunk = lane ? sl_chunk_take(&recorder->pool) : NULL;
    if (!chunk) {
        sl_recorder_check(recorder, ENOMEM);
        return NULL;
    }
    recorder->handle.closed_lanes = lane->next;
    *lane = (sl_lane){.tail = chunk,
                      .recorder = recorder,
                      .random = sl_os_random(),
                      .drained = {chunk, 0},
                      .timed = {chunk, 0},
                      .measured = {chunk, 0},
                      .remeasured = {chunk, 0},
                      .traced = {chunk, 0},
                      .next = recorder->lanes};
    recorder->lanes = lane;
    return lane;
}

sl_lane *sl_lane_open(sl_recorder *recorder)
{
    if (!sl_recorder_enter(recorder))
        return NULL;
    sl_lane *lane = create(recorder);
    sl_recorder_leave(recorder);
    return lane;
}

void sl_lane_close(sl_lane *lane)
{
    sl_recorder *recorder = lane->recorder;
    for (sl_chunk *chunk = lane->drained.chunk, *next = NULL; chunk; chunk = next) {
        next = chunk->next;
        sl_chunk_give_back(&recorder->pool, chunk);
    }
    recorder->lanes = lane->next;
    *lane = (sl_lane){.recorder = recorder, .next = recorder->handle.closed_lanes};
    recorder->handle.closed_lanes = lane;
}

static bool can_append(const sl_lane *lane, sl_origin_id origin)
{
    return lane && origin - 1 < atomic_load_explicit(&lane->last_origin, memory_order_relaxed) &&
           !sl_recorder_has_failed(lane->recorder) &&
           atomic_load_explicit(&lane->tail->count, memory_order_relaxed) < SL_CHUNK_CAPACITY;
}

static void extend(sl_lane *lane)
{
    sl_recorder_note_activity(lane->recorder);
    sl_chunk *chunk = sl_chunk_take(&lane->recorder->pool);
    if (sl_recorder_check(lane->recorder, chunk ? 0 : ENOMEM)) {
        lane->tail->next = chunk;
        lane->tail = chunk;
    }
}

SL_SLOW_PATH static sl_status prepare_to_append(sl_lane *lane, sl_origin_id origin)
{
    sl_recorder *recorder = lane ? lane->recorder : NULL;
    if (!recorder || !sl_recorder_enter(recorder))
        return sl_recorder_refusal(recorder);
    sl_origin_id last_origin = lane->tail ? sl_table_last_id(&recorder->origins.table) : 0;
    lane->last_origin = last_origin;
    if (origin - 1 >= last_origin) {
        sl_recorder_refuse(recorder, "sl_lane_allocate");
        return SL_MISUSE;
    }
    int saved_errno = errno;
    sl_epochs_note_birth(recorder);
    if (lane->tail->count == SL_CHUNK_CAPACITY)
        extend(lane);
    errno = saved_errno;
    return sl_recorder_leave(recorder);
}

/* The fields come singly. An entry put together on the stack stalls the processor when copied. */
static SL_FAST_PATH sl_status append(sl_lane *lane, sl_origin_id origin, uintptr_t object,
                                     uint64_t bytes, uint32_t buffer_bytes)
{
    if (SL_UNLIKELY(!can_append(lane, origin))) {
        sl_status status = prepare_to_append(lane, origin);
        if (status != SL_OK)
            return status;
    }
    sl_chunk *tail = lane->tail;
    uint32_t count = atomic_load_explicit(&tail->count, memory_order_relaxed);
    sl_counter *counter = sl_sink_counter(&lane->recorder->sink, origin - 1);
    sl_counter_add(&counter->objects, 1);
    sl_counter_add(&counter->birth_bytes, bytes);
    tail->entries[count] =
        (sl_tracked){object, .bytes_and_epoch = bytes, .origin = origin & SL_ORIGIN_MASK,
                     .born = buffer_bytes & SL_BORN_MASK};
    atomic_store_explicit(&tail->count, count + 1, memory_order_release);
    return SL_OK;
}

sl_status sl_lane_allocate(sl_lane *lane, sl_origin_id origin, uintptr_t object, uint64_t bytes)
{
    return append(lane, origin, object, bytes, 0);
}

sl_status sl_lane_allocate_with_buffer(sl_lane *lane, sl_origin_id origin, uintptr_t object,
                                       uint64_t bytes, uint32_t buffer_bytes)
{
    /* No origin is 0, so a size that does not fit is refused. */
    return append(lane, buffer_bytes <= SL_BORN_MASK ? origin : 0, object, bytes, buffer_bytes);
}

void sl_lane_append(sl_lane *lane, const sl_tracked *entry)
{
    if (lane->tail->count == SL_CHUNK_CAPACITY)
        extend(lane);
    uint32_t count = lane->tail->count;
    if (count == SL_CHUNK_CAPACITY)
        return;
    lane->tail->entries[count] = *entry;
    atomic_store_explicit(&lane->tail->count, count + 1, memory_order_release);
}

/* It takes the lock, since the collector may be reading the entry. */
__attribute__((noinline)) sl_status sl_lane_doubt_class(sl_lane *lane)
{
    sl_recorder *recorder = lane ? lane->recorder : NULL;
    if (!SL_ENTER_IF(recorder, lane->tail && lane->tail->count > 0))
        return sl_recorder_refusal(recorder);
    lane->tail->entries[lane->tail->count - 1].has_doubtful_class = true;
    lane->has_doubts = true;
    return sl_recorder_leave(recorder);
}

/* `sign` is 1 to count the entry against its origin, and -1 to take it back. */
static void recount(sl_recorder *recorder, const sl_tracked *entry, int64_t sign)
{
    int64_t bytes = sign * (int64_t)entry->bytes;
    sl_counter *counter = sl_sink_counter(&recorder->sink, entry->origin - 1);
    sl_counter_add(&counter->objects, (uint64_t)sign);
    sl_counter_add(&counter->birth_bytes, (uint64_t)bytes);
    if (!entry->epoch)
        return;
    sl_tally_set_epoch(recorder, entry->epoch, false, 0);
    sl_tally *tally = sl_tally_of(recorder, entry->origin);
    if (tally) {
        tally->accrued_objects += sign;
        tally->accrued_bytes += bytes;
    }
}

static void move_to_class(sl_lane *lane, sl_tracked *entry, sl_name_id class_name)
{
    sl_origin_key key = sl_origin_at(lane->recorder, entry->origin)->key;
    key.origin.class_name = class_name;
    sl_origin_id moved = key.odds ? sl_lane_intern_at_odds(lane, &key.origin, key.odds)
                                  : sl_lane_intern(lane, &key.origin);
    if (!moved)
        return;
    recount(lane->recorder, entry, -1);
    entry->origin = moved & SL_ORIGIN_MASK;
    recount(lane->recorder, entry, 1);
}

static void resolve_doubts(sl_lane *lane, sl_classifier *classify)
{
    sl_lane_cursor cursor = lane->drained;
    sl_tracked *entries = NULL;
    for (uint32_t count = 0; (count = sl_lane_cursor_advance(&cursor, &entries));) {
        for (uint32_t i = 0; i < count; i++) {
            sl_name_id class_name = entries[i].has_doubtful_class ? classify(entries[i].object) : 0;
            if (class_name)
                move_to_class(lane, &entries[i], class_name);
        }
    }
    sl_tally_flush(lane->recorder, 0);
    lane->has_doubts = false;
}

sl_status sl_lane_reclassify(sl_lane *lane, sl_classifier *classify)
{
    sl_recorder *recorder = lane ? lane->recorder : NULL;
    if (!SL_ENTER_IF(recorder, lane->tail && classify && !recorder->is_in_callback))
        return sl_recorder_refusal(recorder);
    recorder->is_in_callback = true;
    if (lane->has_doubts)
        resolve_doubts(lane, classify);
    recorder->is_in_callback = false;
    return sl_recorder_leave(recorder);
}

/* Geometric gaps give each object the same independent chance. Fixed ones would lock onto a loop,
 * and report a program that alternates between two sites as 100 to 0. */
uint64_t sl_lane_draw_gap_at_odds(sl_lane *lane, uint32_t odds)
{
    if (!lane || odds <= 1)
        return lane && odds ? 1 : UINT64_MAX;
    double uniform = sl_hash_uniform(lane->random += SL_HASH_MULTIPLIER);
    return (uint64_t)(log(uniform) / log1p(-1.0 / odds)) + 1;
}

uint64_t sl_lane_draw_gap(sl_lane *lane)
{
    return sl_lane_draw_gap_at_odds(lane, lane ? lane->recorder->interval : 0);
}

uint32_t sl_lane_cursor_advance_to(sl_lane_cursor *cursor, const sl_lane_cursor *limit,
                                   sl_tracked **entries)
{
    bool is_at_limit = limit && cursor->chunk == limit->chunk;
    if (!is_at_limit && cursor->index == SL_CHUNK_CAPACITY && cursor->chunk->next)
        *cursor = (sl_lane_cursor){cursor->chunk->next, 0};
    uint32_t first = cursor->index;
    *entries = cursor->chunk->entries + first;
    cursor->index = atomic_load_explicit(&cursor->chunk->count, memory_order_acquire);
    if (limit && cursor->chunk == limit->chunk)
        cursor->index = limit->index;
    return cursor->index - first;
}

uint32_t sl_lane_cursor_advance(sl_lane_cursor *cursor, sl_tracked **entries)
{
    return sl_lane_cursor_advance_to(cursor, NULL, entries);
}

uint32_t sl_lane_drain(sl_lane *lane, sl_tracked **entries)
{
    sl_chunk *before = lane->drained.chunk;
    bool is_traced = lane->recorder->survivors.are_traced;
    uint32_t count =
        sl_lane_cursor_advance_to(&lane->drained, is_traced ? &lane->traced : NULL, entries);
    if (lane->drained.chunk != before)
        sl_chunk_give_back(&lane->recorder->pool, before);
    lane->timed = lane->measured = lane->remeasured = lane->drained;
    return count;
}

void sl_lanes_tally(sl_recorder *recorder)
{
    for (sl_lane *lane = recorder->lanes; lane; lane = lane->next) {
        sl_lane_cursor cursor = lane->drained;
        sl_tracked *entries = NULL;
        for (uint32_t count = 0; (count = sl_lane_cursor_advance(&cursor, &entries));) {
            for (uint32_t i = 0; i < count; i++)
                sl_tally_newborn(recorder, &entries[i]);
        }
    }
}
