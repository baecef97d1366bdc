/* Writes when the objects in the lanes were born. It reads only the entries that are new, so its
 * cost follows what has changed. Collections log the same objects later, and alone give totals. */
#include "recorder/epochs.h"
#include "recorder/lane.h"
#include "recorder/proportional_memory.h"
#include "recorder/recorder.h"
#include "recorder/requests.h"
#include "recorder/resident_memory.h"
#include "recorder/sharing.h"
#include "recorder/tally.h"

enum {
    /* Since the last checkpoint or collection. Half the interval that callers are asked to keep. */
    SHORTEST_GAP_NS = 50000000,
};

/* A buffer that was split from an entry with an epoch has been timed with that entry. */
static void time_births(sl_recorder *recorder, sl_lane *lane)
{
    const uint16_t open = recorder->epochs.open;
    sl_tracked *entries = NULL;
    for (uint32_t count = 0; (count = sl_lane_cursor_advance(&lane->timed, &entries));) {
        for (sl_tracked *entry = entries; entry < entries + count; entry++) {
            sl_tally *tally = entry->epoch ? NULL : sl_tally_of(recorder, entry->origin);
            if (!tally)
                continue;
            entry->epoch = open;
            tally->accrued_objects += !entry->is_buffer;
            tally->accrued_bytes += (int64_t)entry->bytes;
        }
    }
}

static void write_checkpoint(sl_recorder *recorder)
{
    sl_epochs_advance(recorder);
    for (sl_lane *lane = recorder->lanes; lane; lane = lane->next)
        time_births(recorder, lane);
    bool has_births = recorder->tallies.count > 0;
    if (has_births) {
        sl_tally_set_epoch(recorder, recorder->epochs.open, false, 0);
        sl_tally_flush(recorder, 0);
    }
    sl_epochs_note_checkpoint(recorder, has_births);
    /* The next birth then takes the slow path, which notes when it came. */
    for (sl_lane *lane = recorder->lanes; lane && !has_births; lane = lane->next)
        atomic_store_explicit(&lane->last_origin, 0, memory_order_relaxed);
}

sl_status sl_recorder_checkpoint(sl_recorder *recorder)
{
    if (!SL_ENTER_IF(recorder, !recorder->is_in_callback))
        return sl_recorder_refusal(recorder);
    uint64_t wall_ns = sl_recorder_since_start(recorder, sl_os_monotonic_ns());
    if (recorder->interval && wall_ns - recorder->epochs.last_end_ns >= SHORTEST_GAP_NS)
        write_checkpoint(recorder);
    sl_requests_poll(recorder);
    sl_resident_memory_poll(recorder);
    sl_proportional_memory_poll(recorder);
    sl_sharing_poll(recorder);
    return sl_recorder_leave(recorder);
}
