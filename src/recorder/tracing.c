/* Follows tracked objects while the program's threads are frozen, perhaps with a lock of ours or of
 * malloc's. Only `sl_recorder_collect` changes what this reads, apart from what lanes publish. It
 * writes only an entry's object, since a checkpoint may be reading the rest. */
#include "recorder/lane.h"
#include "recorder/recorder.h"

static void trace_run(sl_tracked *entries, uint32_t count, sl_tracer *trace)
{
    for (uint32_t i = 0; i < count; i++) {
        sl_tracked_prefetch(entries, i, count);
        if (entries[i].object)
            entries[i].object = trace(entries[i].object, entries[i].bytes);
    }
}

static void trace_list(const sl_tracked_list *list, sl_tracer *trace)
{
    for (size_t first = 0; first < list->count; first += SL_CHUNK_CAPACITY) {
        size_t left = list->count - first;
        trace_run(sl_tracked_list_at(list, first),
                  left < SL_CHUNK_CAPACITY ? (uint32_t)left : SL_CHUNK_CAPACITY, trace);
    }
}

sl_status sl_recorder_trace(sl_recorder *recorder, bool with_old, sl_tracer *trace)
{
    if (!trace || sl_recorder_has_failed(recorder))
        return sl_recorder_refusal(recorder);
    recorder->survivors.are_traced = true;
    if (with_old)
        trace_list(&recorder->survivors.old, trace);
    trace_list(&recorder->survivors.young, trace);
    for (sl_lane *lane = recorder->lanes; lane; lane = lane->next) {
        sl_tracked *entries = NULL;
        lane->traced = lane->drained;
        for (uint32_t count = 0; (count = sl_lane_cursor_advance(&lane->traced, &entries));)
            trace_run(entries, count, trace);
    }
    return SL_OK;
}
