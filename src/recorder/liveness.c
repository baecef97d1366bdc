#include "recorder/liveness.h"

#include <errno.h>

#include "recorder/epochs.h"
#include "recorder/lane.h"
#include "recorder/large_objects.h"
#include "recorder/origins.h"
#include "recorder/recorder.h"
#include "recorder/rotation.h"
#include "recorder/shared_buffers.h"
#include "recorder/tally.h"

static uint32_t this_collection(const sl_recorder *recorder)
{
    return recorder->survivors.collections & SL_BORN_MASK;
}

static void note_place(sl_recorder *recorder, const sl_tracked_list *list, sl_tracked *entry)
{
    sl_large_objects_offer(&recorder->large_objects, entry,
                           list == &recorder->survivors.old ? SL_OLD : SL_YOUNG);
}

static void keep(sl_recorder *recorder, sl_tracked_list *list, const sl_tracked *entry)
{
    sl_tracked *kept = sl_tracked_list_push(list, &recorder->pool, entry);
    if (kept)
        note_place(recorder, list, kept);
    else
        sl_recorder_check(recorder, ENOMEM);
}

static inline void count_death(const sl_recorder *recorder, sl_tally *tally,
                               const sl_tracked *entry, uint64_t final_bytes)
{
    if (!tally)
        return;
    sl_tracked last =
        final_bytes == entry->bytes ? *entry : sl_tracked_resized(recorder, entry, final_bytes);
    sl_tally_add_gain(tally, entry, &last);
    sl_tally_add_death(tally, &last);
}

/* Returns the sums for an entry that has died, or NULL. `age` is that of the open sums. */
static inline sl_tally *tally_of_dead(sl_recorder *recorder, const sl_tracked *entry,
                                      uint64_t final_bytes, uint32_t age)
{
    return final_bytes == entry->bytes ? sl_tally_of(recorder, entry->origin)
                                       : sl_tally_of_gain(recorder, entry, age);
}

SL_SLOW_PATH static sl_fate find_shared_fate(sl_recorder *recorder, const sl_tracked *entry,
                                             uint64_t *bytes, sl_judge *judge)
{
    uint64_t whole_bytes = 0;
    sl_fate fate = judge(entry->object, &whole_bytes);
    if (fate == SL_FATE_DEAD && entry->is_buffer) {
        *bytes = recorder->survivors.measure_buffer(entry->object);
        sl_origin_at(recorder, entry->origin)->live--;
    }
    return fate;
}

static inline sl_fate find_fate(sl_recorder *recorder, const sl_tracked *entry, uint64_t *bytes,
                                sl_judge *judge)
{
    if (SL_UNLIKELY(entry->is_holder || entry->is_buffer))
        return find_shared_fate(recorder, entry, bytes, judge);
    bool was_found_dead = recorder->survivors.are_traced && !entry->object;
    return was_found_dead ? SL_FATE_DEAD : judge(entry->object, bytes);
}

static void sweep_newborn(sl_recorder *recorder, sl_tracked *entry, sl_judge *judge)
{
    sl_survivors *survivors = &recorder->survivors;
    sl_tally *tally = sl_tally_newborn(recorder, entry);
    if (!tally)
        return;
    const uint64_t last_bytes = entry->bytes;
    uint64_t bytes = last_bytes;
    sl_fate fate = find_fate(recorder, entry, &bytes, judge);
    if (fate == SL_FATE_DEAD && bytes == last_bytes) {
        sl_tally_add_death(tally, entry);
        return;
    }
    if (!entry->epoch)
        sl_epochs_stamp(&recorder->epochs, entry);
    if (fate == SL_FATE_DEAD) {
        count_death(recorder, sl_tally_of_gain(recorder, entry, 0), entry, bytes);
    } else {
        entry->born = this_collection(recorder) & SL_BORN_MASK;
        bool is_old = fate == SL_FATE_OLD && survivors->are_traced;
        keep(recorder, is_old ? &survivors->old : &survivors->young, entry);
    }
}

/* A big program has more origins than the processor's cache holds. */
static inline void prefetch_origin(sl_recorder *recorder, const sl_tracked *entries,
                                   uint32_t current, uint32_t count)
{
    if (current + SL_PREFETCH_DISTANCE < count)
        __builtin_prefetch(
            &sl_origin_at(recorder, entries[current + SL_PREFETCH_DISTANCE].origin)->tally);
}

static void sweep_lanes(sl_recorder *recorder, sl_judge *judge)
{
    for (sl_lane *lane = recorder->lanes; lane; lane = lane->next) {
        /* This ends even while the lane fills: its next chunk needs the lock that we hold. */
        bool is_last = false;
        while (!is_last) {
            sl_tracked *entries = NULL;
            uint32_t count = sl_lane_drain(lane, &entries);
            is_last = count == 0 || !lane->drained.chunk->next;
            for (uint32_t i = 0; i < count; i++) {
                sl_tracked_prefetch(entries, i, count);
                prefetch_origin(recorder, entries, i, count);
                sweep_newborn(recorder, &entries[i], judge);
            }
        }
    }
    sl_tally_flush(recorder, 0);
}

/* A survivor that died smaller than it was may have left its buffer to a holder. */
SL_SLOW_PATH static void sweep_lost_buffer(sl_recorder *recorder, uint32_t age, sl_tracked *owner,
                                           uint64_t owner_bytes, sl_judge *judge)
{
    sl_tracked buffer;
    if (!sl_buffers_find_lost(recorder, owner, owner_bytes, &buffer))
        return;
    uint64_t bytes = buffer.bytes;
    if (find_fate(recorder, &buffer, &bytes, judge) == SL_FATE_DEAD)
        count_death(recorder, tally_of_dead(recorder, &buffer, bytes, age), &buffer, bytes);
    else
        keep(recorder, &recorder->survivors.young, &buffer);
}

/* Judges the first `count` of a list, and moves to `other` the survivors that now belong there. */
static void sweep_list(sl_recorder *recorder, sl_tracked_list *list, size_t count,
                       sl_tracked_list *other, sl_judge *judge)
{
    bool is_old_list = list == &recorder->survivors.old;
    uint32_t age = 0;
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        sl_tracked entry = *sl_tracked_list_at(list, i);
        uint64_t bytes = entry.bytes;
        sl_fate fate = i < count ? find_fate(recorder, &entry, &bytes, judge) : SL_FATE_YOUNG;
        if (fate == SL_FATE_DEAD) {
            uint32_t entry_age = (this_collection(recorder) - entry.born) & SL_BORN_MASK;
            if (entry_age != age)
                sl_tally_flush(recorder, age);
            age = entry_age;
            if (SL_UNLIKELY(bytes < entry.bytes))
                sweep_lost_buffer(recorder, age, &entry, bytes, judge);
            count_death(recorder, tally_of_dead(recorder, &entry, bytes, age), &entry, bytes);
        } else if ((fate == SL_FATE_OLD && !sl_awaits_size(&recorder->survivors, &entry)) ==
                   is_old_list) {
            sl_tracked *place = sl_tracked_list_at(list, kept++);
            *place = entry;
            note_place(recorder, list, place);
        } else {
            keep(recorder, other, &entry);
        }
    }
    sl_tally_flush(recorder, age);
    sl_tracked_list_shorten(list, &recorder->pool, kept);
}

/*  | wall time | busy time | flags |    It comes last, and so commits the rows before it. */
sl_status sl_recorder_collect(sl_recorder *recorder, unsigned flags, sl_judge *judge)
{
    if (!SL_ENTER_IF(recorder, judge && !recorder->is_in_callback))
        return sl_recorder_refusal(recorder);
    /* With a timeline, a piece ends where a cycle begins. */
    if (!recorder->timeline.cycle_count)
        sl_rotate_if_due(recorder);
    recorder->is_in_callback = true;
    sl_survivors *survivors = &recorder->survivors;
    size_t young_count = survivors->young.count;
    survivors->collections++;
    sl_epochs_advance(recorder);
    if (flags & SL_COLLECT_FULL) {
        sl_large_objects_forget(&recorder->large_objects, SL_OLD);
        sweep_list(recorder, &survivors->old, survivors->old.count, &survivors->young, judge);
    }
    sl_large_objects_forget(&recorder->large_objects, SL_YOUNG);
    sweep_list(recorder, &survivors->young, young_count, &survivors->old, judge);
    sweep_lanes(recorder, judge);

    sl_recorder_stamp(recorder);
    sl_record_number(&recorder->record, flags);
    sl_recorder_emit(recorder, SL_TAG_COLLECTION);
    sl_epochs_note_collection(recorder);
    sl_origins_purge(&recorder->origins);
    recorder->is_in_callback = false;
    return sl_recorder_leave(recorder);
}

static sl_fate spare(uintptr_t object, uint64_t *bytes)
{
    (void)object, (void)bytes;
    return SL_FATE_YOUNG;
}

void sl_liveness_adopt_newborns(sl_recorder *recorder)
{
    sl_large_objects_forget(&recorder->large_objects, SL_NEWBORN);
    sweep_lanes(recorder, spare);
}

static void visit_list(const sl_tracked_list *list, sl_visitor *visit)
{
    for (size_t i = 0; i < list->count; i++) {
        sl_tracked *entry = sl_tracked_list_at(list, i);
        entry->object = visit(entry->object);
    }
}

sl_status sl_recorder_visit(sl_recorder *recorder, bool with_old, sl_visitor *visit)
{
    if (!SL_ENTER_IF(recorder, visit))
        return sl_recorder_refusal(recorder);
    bool was_in_callback = recorder->is_in_callback;
    recorder->is_in_callback = true;
    if (with_old)
        visit_list(&recorder->survivors.old, visit);
    visit_list(&recorder->survivors.young, visit);
    for (sl_lane *lane = recorder->lanes; lane; lane = lane->next) {
        sl_lane_cursor cursor = lane->drained;
        sl_tracked *entries = NULL;
        for (uint32_t count = 0; (count = sl_lane_cursor_advance(&cursor, &entries));) {
            for (uint32_t i = 0; i < count; i++)
                entries[i].object = visit(entries[i].object);
        }
    }
    recorder->is_in_callback = was_in_callback;
    return sl_recorder_leave(recorder);
}
