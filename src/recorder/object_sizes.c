/* Keeps the sizes of live objects up to date, so that a killed process shows what it held. */
#include <errno.h>

#include "base/os.h"
#include "recorder/lane.h"
#include "recorder/recorder.h"
#include "recorder/shared_buffers.h"
#include "recorder/tally.h"

enum {
    OBJECTS_PER_CLOCK_READING = 128,
};

static uint64_t present_size(const sl_recorder *recorder, const sl_tracked *entry,
                             sl_measurer *measure)
{
    if (SL_UNLIKELY(entry->is_holder || entry->is_buffer))
        return entry->is_buffer ? recorder->survivors.measure_buffer(entry->object) : entry->bytes;
    uint64_t bytes = measure(entry->object);
    return bytes ? bytes : entry->bytes;
}

/* Returns the bytes gained. */
static int64_t resize(sl_tracked *entry, uint64_t bytes)
{
    int64_t gained = (int64_t)(bytes - entry->bytes);
    entry->bytes = bytes;
    return gained;
}

/* A newborn's gain goes to its mapped counter, so this can run often and write no record. */
sl_status sl_recorder_measure_newborns(sl_recorder *recorder, sl_measurer *measure)
{
    if (!SL_ENTER_IF(recorder, measure && !recorder->is_in_callback))
        return sl_recorder_refusal(recorder);
    recorder->is_in_callback = true;
    for (sl_lane *lane = recorder->lanes; lane; lane = lane->next) {
        sl_tracked *entries = NULL;
        for (uint32_t count = 0; (count = sl_lane_cursor_advance(&lane->measured, &entries));) {
            for (uint32_t i = 0; i < count; i++) {
                sl_tracked_prefetch(entries, i, count);
                sl_counter *counter = sl_sink_counter(&recorder->sink, entries[i].origin - 1);
                int64_t gained = resize(&entries[i], present_size(recorder, &entries[i], measure));
                if (gained)
                    sl_counter_add(&counter->gained_bytes, (uint64_t)gained);
            }
        }
    }
    recorder->is_in_callback = false;
    return sl_recorder_leave(recorder);
}

/* `*age` is that of the open tally. */
static void measure_survivor(sl_recorder *recorder, sl_tracked *entry, sl_measurer *measure,
                             uint32_t *age)
{
    entry->is_measured = true;
    uint64_t bytes = present_size(recorder, entry, measure);
    sl_tracked buffer;
    if (SL_UNLIKELY(bytes < entry->bytes) &&
        sl_buffers_find_lost(recorder, entry, bytes, &buffer) &&
        !sl_tracked_list_push(&recorder->survivors.young, &recorder->pool, &buffer))
        sl_recorder_check(recorder, ENOMEM);
    int64_t gained = resize(entry, bytes);
    if (!gained)
        return;
    uint32_t entry_age = (recorder->survivors.collections + 1 - entry->born) & SL_BORN_MASK;
    if (entry_age != *age)
        sl_tally_flush(recorder, *age);
    *age = entry_age;
    sl_tally *tally = sl_tally_of(recorder, entry->origin);
    if (tally)
        tally->gained_bytes += gained;
}

static sl_tracked *next_in_turn(sl_survivors *survivors)
{
    if (survivors->next_to_measure >= survivors->old.count + survivors->young.count)
        survivors->next_to_measure = 0;
    size_t index = survivors->next_to_measure++;
    return index < survivors->old.count
               ? sl_tracked_list_at(&survivors->old, index)
               : sl_tracked_list_at(&survivors->young, index - survivors->old.count);
}

sl_status sl_recorder_measure_survivors(sl_recorder *recorder, sl_measurer *measure,
                                        uint64_t budget_ns)
{
    if (!SL_ENTER_IF(recorder, measure && !recorder->is_in_callback))
        return sl_recorder_refusal(recorder);
    recorder->is_in_callback = true;
    sl_survivors *survivors = &recorder->survivors;
    uint32_t age = 0;
    uint64_t start_ns = sl_os_monotonic_ns();
    for (size_t i = 0; i < survivors->old.count + survivors->young.count; i++) {
        if (i % OBJECTS_PER_CLOCK_READING == 0 && sl_os_monotonic_ns() - start_ns >= budget_ns)
            break;
        measure_survivor(recorder, next_in_turn(survivors), measure, &age);
    }
    for (size_t i = 0; i < survivors->young.count; i++) {
        sl_tracked *entry = sl_tracked_list_at(&survivors->young, i);
        if (!entry->is_measured)
            measure_survivor(recorder, entry, measure, &age);
    }
    sl_tally_flush(recorder, age);
    recorder->is_in_callback = false;
    return sl_recorder_leave(recorder);
}
