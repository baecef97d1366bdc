#include "report/gc_json.h"

static void put_cause(sl_json_writer *json, const sl_profile *profile, uint32_t reason,
                      uint32_t full_reason)
{
    sl_json_text(json, "kind", full_reason ? "major" : "minor");
    sl_json_text(json, "reason", sl_profile_text(profile, reason));
    if (full_reason)
        sl_json_text(json, "major_reason", sl_profile_text(profile, full_reason));
}

static void put_pauses(sl_json_writer *json, const sl_gc_profile *gc)
{
    sl_json_open(json, "pauses", '{');
    sl_json_amount(json, "count", (double)gc->durations.count);
    sl_json_amount(json, "total_ns", gc->pause_ns);
    sl_json_amount(json, "own_ns", gc->own_ns);
    sl_json_amount(json, "p50_ns", sl_durations_percentile(&gc->durations, 0.5));
    sl_json_amount(json, "p90_ns", sl_durations_percentile(&gc->durations, 0.9));
    sl_json_amount(json, "p99_ns", sl_durations_percentile(&gc->durations, 0.99));
    sl_json_amount(json, "max_ns", sl_durations_percentile(&gc->durations, 1));
    sl_json_fraction(json, "share_of_run", sl_gc_profile_share(gc));
    sl_json_close(json, '}');
}

static void put_gauges(sl_json_writer *json, const sl_profile *profile, const sl_vector *gauges)
{
    sl_json_open(json, "statistics", '{');
    SL_FOR_EACH (const sl_gauge_reading, gauge, gauges) {
        const char *name = sl_profile_text(profile, gauge->name);
        if (gauge->text)
            sl_json_text(json, name, sl_profile_text(profile, gauge->text));
        else
            sl_json_amount(json, name, gauge->value);
    }
    sl_json_close(json, '}');
    sl_json_open(json, "changes", '{');
    SL_FOR_EACH (const sl_gauge_reading, gauge, gauges) {
        if (!gauge->text && gauge->change != 0)
            sl_json_amount(json, sl_profile_text(profile, gauge->name), gauge->change);
    }
    sl_json_close(json, '}');
}

static void put_collection(sl_json_writer *json, const sl_profile *profile,
                           const sl_timed_collection *collection)
{
    static const char *const phases[] = {"start_ns", "mark_end_ns", "sweep_end_ns"};
    sl_json_open(json, NULL, '{');
    sl_json_integer(json, "pid", sl_profile_process(profile, collection->cell.process)->pid);
    put_cause(json, profile, collection->cell.path, collection->full_reason);
    if (collection->is_concurrent)
        sl_json_bool(json, "concurrent", true);
    sl_json_text(json, "thread", sl_profile_text(profile, collection->cell.thread_name));
    sl_json_text(json, "site", sl_profile_text(profile, collection->site));
    for (size_t phase = 0; phase < SL_COUNT_OF(phases); phase++) {
        if (collection->phase_ns[phase])
            sl_json_amount(json, phases[phase], (double)collection->phase_ns[phase]);
    }
    sl_json_open(json, "pauses", '[');
    SL_FOR_EACH (const sl_gc_pause, pause, &collection->pauses) {
        sl_json_open(json, NULL, '{');
        sl_json_amount(json, "start_ns", (double)pause->start_ns);
        sl_json_amount(json, "duration_ns", (double)pause->duration_ns);
        sl_json_close(json, '}');
    }
    sl_json_close(json, ']');
    put_gauges(json, profile, &collection->gauges);
    sl_json_close(json, '}');
}

void sl_json_put_gc(sl_json_writer *json, const sl_report *report)
{
    const sl_profile *profile = &report->profile;
    put_pauses(json, &profile->gc);
    sl_json_amount(json, "concurrent_collections", profile->gc.concurrent_collections);
    sl_json_open(json, "reasons", '[');
    SL_FOR_EACH (const sl_gc_reason, reason, &profile->gc.reasons) {
        sl_json_open(json, NULL, '{');
        put_cause(json, profile, reason->reason, reason->full_reason);
        sl_json_amount(json, "collections", reason->collections);
        sl_json_amount(json, "pause_ns", reason->pause_ns);
        sl_json_close(json, '}');
    }
    sl_json_close(json, ']');
    if (!(profile->timeline_parts & SL_TIMELINE_GAUGES))
        return;
    sl_json_open(json, "timeline", '[');
    SL_FOR_EACH (const sl_process, process, &profile->processes) {
        SL_FOR_EACH (const sl_timed_collection, collection, &process->timeline.collections)
            put_collection(json, profile, collection);
    }
    sl_json_close(json, ']');
}
