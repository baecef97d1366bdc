#include "recorder/shared_buffers.h"

#include <errno.h>
#include <stdlib.h>

#include "base/hash.h"
#include "recorder/covered_bytes.h"
#include "recorder/lane.h"
#include "recorder/recorder.h"

enum {
    FILTER_BITS = 16,
};

typedef struct {
    uintptr_t object;
    sl_tracked *entry; /* NULL while it is not found */
    bool is_in_lane;
} sought;

typedef struct {
    sl_table owners;
    uint32_t missing;
    /* By a hash of the address. It spares most tracked objects the look-up. */
    bool may_be_owner[1 << FILTER_BITS];
} search;

sl_status sl_recorder_follow_buffers(sl_recorder *recorder, sl_buffer_measurer *measure,
                                     sl_holder_finder *find)
{
    if (!SL_ENTER_IF(recorder, measure))
        return sl_recorder_refusal(recorder);
    recorder->survivors.measure_buffer = measure;
    recorder->survivors.find_holder = find;
    return sl_recorder_leave(recorder);
}

static bool follows_buffers(const sl_lane *lane)
{
    const sl_survivors *survivors = &lane->recorder->survivors;
    return lane->tail && survivors->measure_buffer && !survivors->are_traced;
}

sl_status sl_lane_mark_holder(sl_lane *lane, uintptr_t holder)
{
    sl_recorder *recorder = lane ? lane->recorder : NULL;
    if (!SL_ENTER_IF(recorder, follows_buffers(lane)))
        return sl_recorder_refusal(recorder);
    sl_tracked *entries = lane->tail->entries;
    uint32_t count = lane->tail->count;
    while (count > 0 && entries[count - 1].is_buffer)
        count--;
    if (count > 0 && entries[count - 1].object == holder)
        entries[count - 1].is_holder = true;
    return sl_recorder_leave(recorder);
}

static sl_tracked split(sl_recorder *recorder, sl_tracked *first_owner, uintptr_t holder,
                        uint64_t kept_bytes)
{
    uint64_t bytes = first_owner->bytes > kept_bytes ? first_owner->bytes - kept_bytes : 0;
    uint64_t covered = sl_covered_bytes(first_owner);
    uint64_t moved = sl_lesser_of(covered, bytes);
    sl_tracked_set_size(first_owner, first_owner->bytes - bytes, covered - moved);
    sl_origin_at(recorder, first_owner->origin)->live++;
    sl_tracked buffer = {holder,
                         .epoch = first_owner->epoch,
                         .origin = first_owner->origin,
                         .was_ever_sized = first_owner->was_ever_sized,
                         .is_buffer = true,
                         .born = first_owner->born};
    sl_tracked_set_size(&buffer, bytes, moved);
    return buffer;
}

bool sl_buffers_find_lost(sl_recorder *recorder, sl_tracked *owner, uint64_t bytes,
                          sl_tracked *buffer)
{
    sl_holder_finder *find = recorder->survivors.find_holder;
    uintptr_t holder = find && !owner->is_buffer ? find(owner->object, owner->bytes - bytes) : 0;
    if (holder)
        *buffer = split(recorder, owner, holder, bytes);
    return holder != 0;
}

/* ---- Finding the owners' entries ---- */

static size_t filter_place(uintptr_t object)
{
    return (size_t)(object * SL_HASH_MULTIPLIER >> (64 - FILTER_BITS));
}

static void search_run(search *all, sl_tracked *entries, size_t count, bool is_in_lane)
{
    for (sl_tracked *entry = entries; all->missing > 0 && entry < entries + count; entry++) {
        while (!all->may_be_owner[filter_place(entry->object)] && entry + 1 < entries + count)
            entry++;
        uint32_t id = entry->is_buffer ? 0 : sl_table_find(&all->owners, &entry->object);
        if (id) {
            *(sought *)sl_table_entry(&all->owners, id) =
                (sought){entry->object, entry, is_in_lane};
            all->missing--;
        }
    }
}

static void search_list(search *all, const sl_tracked_list *list)
{
    for (size_t first = 0; first < list->count; first += SL_CHUNK_CAPACITY) {
        size_t left = list->count - first;
        search_run(all, sl_tracked_list_at(list, first),
                   left < SL_CHUNK_CAPACITY ? left : SL_CHUNK_CAPACITY, false);
    }
}

/* The youngest come first, since most owners are, and the old may be millions. */
static void search_all(sl_recorder *recorder, search *all)
{
    all->missing = all->owners.count;
    for (sl_lane *lane = recorder->lanes; lane; lane = lane->next) {
        sl_lane_cursor cursor = lane->drained;
        sl_tracked *entries = NULL;
        for (uint32_t count = 0; (count = sl_lane_cursor_advance(&cursor, &entries));)
            search_run(all, entries, count, true);
    }
    search_list(all, &recorder->survivors.young);
    search_list(all, &recorder->survivors.old);
}

static void move_buffer(sl_lane *lane, const sought *found, const sl_buffer_move *move)
{
    sl_recorder *recorder = lane->recorder;
    sl_tracked buffer = split(recorder, found->entry, move->holder, move->kept_bytes);
    /* It may have a new buffer by the next collection. */
    found->entry->is_measured = false;
    if (found->is_in_lane) {
        buffer.born = 0;
        sl_lane_append(lane, &buffer);
    } else if (!sl_tracked_list_push(&recorder->survivors.young, &recorder->pool, &buffer)) {
        sl_recorder_check(recorder, ENOMEM);
    }
}

static bool move_buffers(sl_lane *lane, search *all, const sl_buffer_move *moves, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!sl_table_intern(&all->owners, &moves[i].owner))
            return false;
        all->may_be_owner[filter_place(moves[i].owner)] = true;
    }
    search_all(lane->recorder, all);
    for (size_t i = 0; i < count; i++) {
        const sought *found =
            sl_table_entry(&all->owners, sl_table_find(&all->owners, &moves[i].owner));
        if (found->entry)
            move_buffer(lane, found, &moves[i]);
    }
    return true;
}

sl_status sl_lane_move_buffers(sl_lane *lane, const sl_buffer_move *moves, size_t count)
{
    sl_recorder *recorder = lane ? lane->recorder : NULL;
    if (!SL_ENTER_IF(recorder,
                     follows_buffers(lane) && (moves || count == 0) && !recorder->is_in_callback))
        return sl_recorder_refusal(recorder);
    /* Not on the stack: a hook can run on a small one that is nearly full. */
    search *all = calloc(1, sizeof *all);
    if (sl_recorder_check(recorder, all ? 0 : ENOMEM) && all) {
        all->owners = SL_TABLE_OF(sought, uintptr_t);
        sl_recorder_check(recorder, move_buffers(lane, all, moves, count) ? 0 : ENOMEM);
        sl_table_free(&all->owners);
    }
    free(all);
    return sl_recorder_leave(recorder);
}
