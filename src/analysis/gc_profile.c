#include "analysis/gc_profile.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/gauges.h"
#include "analysis/keys.h"
#include "format/format.h"
#include "util/alloc.h"

sl_gc_profile sl_gc_profile_new(void)
{
    return (sl_gc_profile){.texts = sl_string_set_new(),
                           .reasons = SL_VECTOR_OF(sl_gc_reason),
                           .durations = SL_VECTOR_OF(double),
                           .timeline = SL_VECTOR_OF(sl_gc_entry),
                           .pauses = SL_VECTOR_OF(sl_gc_pause),
                           .readings = SL_VECTOR_OF(sl_gc_reading)};
}

void sl_gc_profile_free(sl_gc_profile *gc)
{
    sl_string_set_free(&gc->texts);
    sl_vector_free(&gc->reasons);
    sl_vector_free(&gc->durations);
    sl_vector_free(&gc->timeline);
    sl_vector_free(&gc->pauses);
    sl_vector_free(&gc->readings);
}

static uint32_t intern(sl_gc_profile *gc, const char *text)
{
    return text ? sl_need_id(sl_string_set_intern(&gc->texts, text, strlen(text))) : 0;
}

const char *sl_gc_profile_text(const sl_gc_profile *gc, uint32_t id)
{
    return id ? sl_string_set_at(&gc->texts, id) : NULL;
}

static sl_gc_reason *find_reason(sl_gc_profile *gc, const sl_recording *recording,
                                 sl_gc_cause cause)
{
    for (size_t i = 0; i < gc->reasons.count; i++) {
        sl_gc_reason *known = sl_vector_at(&gc->reasons, i);
        if (known->cause.reason == cause.reason && known->cause.full_reason == cause.full_reason)
            return known;
    }
    char *key = sl_format(SL_SETTING_PROPERTY "%s", sl_gc_profile_text(gc, cause.reason));
    sl_gc_reason reason = {cause, intern(gc, sl_recording_property(recording, key, NULL)), 0, 0};
    free(key);
    return sl_need(sl_vector_push(&gc->reasons, &reason));
}

/* The state of one recording's walk. */
typedef struct {
    const sl_recording *recording;
    sl_labels labels;
    sl_labeller sites;
    sl_gauges gauges;
} walk;

static void add_to_timeline(sl_gc_profile *gc, walk *walking, sl_gc_entry entry)
{
    const sl_recording *recording = walking->recording;
    uint32_t site = sl_labeller_label(&walking->sites, &(sl_origin){.stack = entry.cycle.stack});
    entry.site = intern(gc, sl_string_set_at(&walking->labels.texts, site));
    entry.thread = intern(gc, sl_name_at(recording, entry.cycle.thread));
    entry.first_pause = gc->pauses.count;
    for (size_t i = 0; i < entry.pause_count; i++)
        sl_need(sl_vector_push(&gc->pauses,
                               sl_vector_at(&recording->pauses, entry.cycle.first_pause + i)));
    entry.first_reading = gc->readings.count;
    entry.reading_count = walking->gauges.states.count;
    for (size_t i = 0; i < entry.reading_count; i++) {
        const sl_gauge_state *state = sl_gauges_at(&walking->gauges, i);
        sl_gc_reading reading = {intern(gc, sl_name_at(recording, state->name)),
                                 intern(gc, state->text), state->value,
                                 state->value - state->at_start};
        sl_need(sl_vector_push(&gc->readings, &reading));
    }
    sl_need(sl_vector_push(&gc->timeline, &entry));
}

static void add_cycle(sl_gc_profile *gc, walk *walking, const sl_cycle *cycle, size_t pauses_end)
{
    const sl_recording *recording = walking->recording;
    sl_gc_cause cause = {intern(gc, sl_name_at(recording, cycle->reason)), 0};
    if (cycle->is_full)
        cause.full_reason = intern(gc, sl_name_at(recording, cycle->full_reason));
    sl_gc_reason *reason = find_reason(gc, recording, cause);
    reason->collections++;
    reason->pause_ns += cycle->pause_ns;
    gc->collections++;
    gc->full_collections += cycle->is_full;
    gc->concurrent_collections += cycle->is_concurrent;
    gc->pause_ns += cycle->pause_ns;
    for (size_t i = cycle->first_pause; i < pauses_end; i++) {
        const sl_gc_pause *pause = sl_vector_at(&recording->pauses, i);
        gc->own_ns += (double)pause->own_ns;
        sl_need(sl_vector_push(&gc->durations, &(double){(double)pause->duration_ns}));
    }
    if (gc->keeps_timeline) {
        add_to_timeline(gc, walking,
                        (sl_gc_entry){.pid = recording->pid,
                                      .cycle = *cycle,
                                      .cause = cause,
                                      .pause_count = pauses_end - cycle->first_pause});
    }
}

void sl_gc_profile_add(sl_gc_profile *gc, const sl_recording *recording)
{
    walk walking = {
        .recording = recording, .labels = sl_labels_new(), .gauges = sl_gauges_new(recording)};
    walking.sites = sl_labeller_new(&walking.labels, recording, SL_KEY_SITE, false);
    gc->wall_ns += (double)recording->wall_ns;
    for (size_t i = 0; i < recording->cycles.count; i++) {
        const sl_cycle *cycle = sl_vector_at(&recording->cycles, i);
        bool is_last = i + 1 == recording->cycles.count;
        if (gc->keeps_timeline) {
            sl_gauges_reach(&walking.gauges, i, SL_PHASE_START);
            sl_gauges_reach(&walking.gauges, i, SL_PHASE_SWEEP_END);
        }
        if (!cycle->is_closing)
            add_cycle(gc, &walking, cycle,
                      is_last ? recording->pauses.count : cycle[1].first_pause);
    }
    sl_gauges_free(&walking.gauges);
    sl_labeller_free(&walking.sites);
    sl_labels_free(&walking.labels);
}

static int compare_durations(const void *left, const void *right)
{
    double difference = *(const double *)left - *(const double *)right;
    return (difference > 0) - (difference < 0);
}

static int compare_reasons(const void *left, const void *right)
{
    return compare_durations(&((const sl_gc_reason *)right)->pause_ns,
                             &((const sl_gc_reason *)left)->pause_ns);
}

void sl_gc_profile_finish(sl_gc_profile *gc)
{
    sl_vector_sort(&gc->durations, compare_durations);
    sl_vector_sort(&gc->reasons, compare_reasons);
}

double sl_gc_profile_percentile(const sl_gc_profile *gc, double share)
{
    size_t rank = (size_t)ceil(share * (double)gc->durations.count);
    return rank ? *(double *)sl_vector_at(&gc->durations, rank - 1) : 0;
}

double sl_gc_profile_share(const sl_gc_profile *gc)
{
    return gc->wall_ns > 0 ? gc->pause_ns / gc->wall_ns : 0;
}

const char *sl_gc_profile_setting(const sl_gc_profile *gc, const char *reason)
{
    for (size_t i = 0; i < gc->reasons.count; i++) {
        const sl_gc_reason *known = sl_vector_at(&gc->reasons, i);
        if (strcmp(sl_gc_profile_text(gc, known->cause.reason), reason) == 0)
            return sl_gc_profile_text(gc, known->setting);
    }
    return NULL;
}
