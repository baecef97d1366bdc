#include "recorder/timeline.h"

#include <errno.h>

#include "base/varint.h"
#include "recorder/recorder.h"

_Static_assert(SL_OS_USAGE_COUNT <= SL_COUNT_OF((sl_moment){0}.usage), "sl_moment can't grow");

enum {
    GAUGES_MAX = 256,
    RESIDENT_PERIOD_NS = 100000000,
};

typedef struct {
    sl_name_id name;
    bool is_name;
    int64_t value;
} last_value;

void sl_gc_timeline_start(sl_gc_timeline *timeline)
{
    timeline->last_values = SL_TABLE_OF(last_value, sl_name_id);
}

/*  | gap since the last one's end, or since the recording's start | duration | own time | ... */
void sl_gc_timeline_flush(sl_recorder *recorder)
{
    sl_gc_timeline *timeline = &recorder->timeline;
    uint64_t last_end_ns = 0;
    for (size_t i = 0; i < timeline->pause_count; i++) {
        const sl_buffered_pause *pause = &timeline->pauses[i];
        sl_record_number(&recorder->record, pause->start_ns - last_end_ns);
        sl_record_number(&recorder->record, pause->duration_ns);
        sl_record_number(&recorder->record, pause->own_ns);
        last_end_ns = pause->start_ns + pause->duration_ns;
    }
    if (timeline->pause_count)
        sl_recorder_emit(recorder, SL_TAG_PAUSES);
    timeline->pause_count = 0;
    timeline->has_new_phase = false;
}

/* The many short pauses of a lazy sweep share a record. One with a phase in it is written at once.
 */
sl_status sl_cycle_pause(sl_recorder *recorder, uint64_t start_ns, uint64_t end_ns, uint64_t own_ns)
{
    if (!SL_ENTER_IF(recorder, recorder->timeline.cycle_count && start_ns <= end_ns))
        return sl_recorder_refusal(recorder);
    sl_gc_timeline *timeline = &recorder->timeline;
    uint64_t start = sl_recorder_since_start(recorder, start_ns);
    const sl_buffered_pause *last =
        timeline->pause_count ? &timeline->pauses[timeline->pause_count - 1] : NULL;
    /* A record can't step back in time. */
    if (last && start < last->start_ns + last->duration_ns)
        sl_gc_timeline_flush(recorder);
    timeline->pauses[timeline->pause_count++] =
        (sl_buffered_pause){start, sl_recorder_since_start(recorder, end_ns) - start, own_ns};
    if (timeline->has_new_phase || timeline->pause_count == SL_PAUSES_BUFFERED)
        sl_gc_timeline_flush(recorder);
    return sl_recorder_leave(recorder);
}

sl_moment sl_moment_now(void)
{
    sl_moment now = {.time_ns = sl_os_monotonic_ns()};
    sl_os_usage(now.usage);
    return now;
}

/* Gauges come in the same order each time, so the one after the last is tried first. */
static uint32_t find_gauge(const sl_gc_timeline *timeline, sl_name_id name)
{
    const sl_table *last_values = &timeline->last_values;
    uint32_t next = timeline->last_gauge + 1;
    if (next <= last_values->count &&
        ((const last_value *)sl_table_entry(last_values, next))->name == name)
        return next;
    return sl_table_find(last_values, &name);
}

static void encode_change(sl_recorder *recorder, sl_gauge gauge)
{
    sl_table *last_values = &recorder->timeline.last_values;
    uint32_t id = find_gauge(&recorder->timeline, gauge.name);
    bool is_new = !id;
    if (is_new)
        id = sl_table_add(last_values, &gauge.name);
    if (!sl_recorder_check(recorder, id ? 0 : ENOMEM))
        return;
    recorder->timeline.last_gauge = id;
    last_value *last = sl_table_entry(last_values, id);
    if (!is_new && last->value == gauge.value)
        return;
    sl_record_number(&recorder->record, (uint64_t)gauge.name << 1 | gauge.is_name);
    sl_record_signed(&recorder->record, (int64_t)((uint64_t)gauge.value - (uint64_t)last->value));
    last->value = gauge.value;
    last->is_name = gauge.is_name;
}

/* Gauges are written as changes, so a piece begins with a cycle of the profiler's own that has
 * them. */
void sl_gc_timeline_repeat(sl_recorder *recorder)
{
    const sl_table *last_values = &recorder->timeline.last_values;
    uint64_t wall_ns = sl_recorder_since_start(recorder, recorder->rotation.start_ns);
    if (!recorder->timeline.cycle_count)
        return;
    sl_recorder_emit_numbers(recorder, SL_TAG_CYCLE,
                             (uint64_t[]){wall_ns, SL_COLLECT_CLOSING, 0, 0, 0, 0}, 6);
    for (uint32_t id = 1; id <= last_values->count; id++) {
        const last_value *last = sl_table_entry(last_values, id);
        const uint64_t fields[] = {SL_PHASE_START, wall_ns, false,
                                   (uint64_t)last->name << 1 | last->is_name,
                                   sl_zigzag(last->value)};
        sl_recorder_emit_numbers(recorder, SL_TAG_PHASE, fields, SL_COUNT_OF(fields));
    }
}

static void name_process_gauges(sl_recorder *recorder)
{
    sl_name_id *names = recorder->timeline.process_gauges;
    for (size_t i = 0; i < SL_PROCESS_GAUGES && !names[SL_PROCESS_GAUGES - 1]; i++) {
        const char *name = i < SL_OS_USAGE_COUNT ? sl_os_usage_names[i] : "resident_bytes";
        names[i] = sl_name_create(recorder, sl_text_of(name));
    }
}

/* It costs more than the rest of a small collection's records. It rises only by page faults, and
 * a minor collection of a program that has touched no new page gives little back. */
static int64_t read_resident_if_due(sl_gc_timeline *timeline, const int64_t *usage, bool is_full)
{
    int64_t faults = usage[SL_OS_MINOR_FAULTS] + usage[SL_OS_MAJOR_FAULTS];
    uint64_t now_ns = sl_os_monotonic_ns();
    if (!is_full && faults == timeline->resident_faults &&
        now_ns - timeline->resident_ns < RESIDENT_PERIOD_NS)
        return 0;
    timeline->resident_faults = faults;
    timeline->resident_ns = now_ns;
    return sl_os_resident_bytes();
}

static bool are_valid(const sl_recorder *recorder, const sl_gauge *gauges, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!gauges || count > GAUGES_MAX || !sl_knows_name(recorder, gauges[i].name) ||
            (gauges[i].is_name && (uint64_t)gauges[i].value > recorder->origins.name_count))
            return false;
    }
    return true;
}

/*  | phase | wall time | whether full | gauge name * 2 + is a name | change (signed) | ... */
sl_status sl_cycle_reach(sl_recorder *recorder, sl_phase phase, bool is_full,
                         const sl_gauge *gauges, size_t gauge_count, const sl_moment *when)
{
    sl_moment moment = when ? *when : sl_moment_now();
    if (!SL_ENTER_IF(recorder, recorder->timeline.cycle_count && phase <= SL_PHASE_SWEEP_END &&
                                   are_valid(recorder, gauges, gauge_count)))
        return sl_recorder_refusal(recorder);
    name_process_gauges(recorder);
    sl_record_number(&recorder->record, phase);
    sl_record_number(&recorder->record, sl_recorder_since_start(recorder, moment.time_ns));
    sl_record_number(&recorder->record, is_full);
    for (size_t i = 0; i < gauge_count; i++)
        encode_change(recorder, gauges[i]);

    const sl_name_id *names = recorder->timeline.process_gauges;
    const int64_t *usage = moment.usage;
    for (size_t i = 0; i < SL_OS_USAGE_COUNT; i++)
        encode_change(recorder, (sl_gauge){usage[i], names[i], false});
    int64_t resident =
        phase == SL_PHASE_MARK_END ? 0 : read_resident_if_due(&recorder->timeline, usage, is_full);
    if (resident)
        encode_change(recorder, (sl_gauge){resident, names[SL_OS_USAGE_COUNT], false});
    sl_recorder_emit(recorder, SL_TAG_PHASE);
    recorder->timeline.has_new_phase = true;
    return sl_recorder_leave(recorder);
}
