#include "top/activity.h"

#include <math.h>

#include "analysis/warnings.h"
#include "base/os.h"

sl_activity sl_activity_new(void)
{
    return (sl_activity){.rows = SL_VECTOR_OF(sl_top_row), .warnings = SL_VECTOR_OF(char *)};
}

void sl_activity_clear(sl_activity *activity)
{
    sl_vector_free(&activity->rows);
    sl_free_texts(&activity->warnings);
    free(activity->title);
    *activity = sl_activity_new();
}

/* ---- From a profile ---- */

sl_profile sl_activity_ask(const sl_top_query *query)
{
    sl_profile profile = sl_profile_new(&query->filter);
    profile.filter.match_key = query->key;
    profile.filter.match_to_app = query->to_app;
    sl_query asked = {.key = query->key, .to_app = query->to_app};
    static const sl_measure_id measures[] = {SL_MEASURE_ALLOCATED, SL_MEASURE_LIVE,
                                             SL_MEASURE_GROWTH};
    for (size_t i = 0; i < SL_COUNT_OF(measures); i++) {
        asked.measure = &sl_measures[measures[i]];
        sl_profile_ask(&profile, asked);
    }
    /* Native memory has no class, and under that key it is one row. */
    asked.measure = &sl_measures[SL_MEASURE_NATIVE];
    if (!query->filter.class_name && !(query->key == SL_KEY_CLASS && query->filter.match))
        sl_profile_ask(&profile, asked);
    return profile;
}

static sl_top_row *row_for(sl_activity *activity, sl_string_set *names, const sl_ranking *ranking,
                           const sl_row *answer)
{
    return sl_reach(&activity->rows,
                    sl_intern_owned_text(names, sl_ranking_short_name(ranking, answer)));
}

static void take_rows(sl_activity *activity, const sl_profile *profile, sl_string_set *names)
{
    const sl_ranking *allocated = sl_profile_ranking(profile, 0);
    const sl_ranking *live = sl_profile_ranking(profile, 1);
    const sl_ranking *growth = sl_profile_ranking(profile, 2);
    SL_FOR_EACH (const sl_row, answer, &allocated->rows) {
        sl_top_row *row = row_for(activity, names, allocated, answer);
        row->values[SL_TOP_OBJECTS] += answer->figures.amount.count;
        row->bytes += answer->figures.amount.size;
        row->variance += answer->figures.variance.count;
    }
    SL_FOR_EACH (const sl_row, answer, &live->rows) {
        sl_top_row *row = row_for(activity, names, live, answer);
        row->values[SL_TOP_LIVE_OBJECTS] += answer->figures.amount.count;
        row->values[SL_TOP_LIVE_BYTES] += answer->figures.amount.size;
    }
    SL_FOR_EACH (const sl_row, answer, &growth->rows)
        row_for(activity, names, growth, answer)->values[SL_TOP_GROWTH] +=
            answer->figures.amount.size;
}

static void take_native_rows(sl_activity *activity, const sl_ranking *native, sl_top_query *query)
{
    SL_FOR_EACH (const sl_row, answer, &native->rows) {
        sl_top_row *row = query->key == SL_KEY_CLASS
                              ? sl_reach(&activity->rows, sl_intern_text(&query->names, "(native)"))
                              : row_for(activity, &query->names, native, answer);
        row->values[SL_TOP_NATIVE_BYTES] += answer->figures.amount.size;
    }
}

/* Processes end one by one, so their last shares are not of one moment. What an ended worker shared
 * is then counted in its parent. */
static void add_memory(sl_activity *activity, const sl_process *process)
{
    const sl_vector *shares = &process->sharing.shares;
    bool is_running = process->ending == SL_ENDING_RUNNING;
    if (shares->count == 0 || (!is_running && process->role != SL_ROLE_WORKER)) {
        activity->resident_bytes += process->resident_bytes;
        return;
    }
    const sl_memory_share *last = sl_vector_at(shares, shares->count - 1);
    activity->resident_bytes += is_running ? last->proportional_bytes : last->private_bytes;
    activity->is_proportional = true;
}

static void take_memory(sl_activity *activity, const sl_profile *profile)
{
    activity->limit_bytes = profile->family.limit_bytes;
    SL_FOR_EACH (const sl_process, process, &profile->processes) {
        bool has_left = activity->running && process->ending != SL_ENDING_RUNNING;
        if (!has_left && sl_profile_counts(profile, process, &sl_measures[SL_MEASURE_LIVE]))
            add_memory(activity, process);
    }
    if (!activity->running && profile->family.processes > 0)
        activity->resident_bytes = profile->family.bytes;
}

double sl_activity_take(sl_activity *activity, sl_profile *profile, sl_top_query *query)
{
    sl_profile_finish(profile);
    sl_profile_warn(profile, &sl_measures[SL_MEASURE_ALLOCATED], profile->measures);
    take_rows(activity, profile, &query->names);
    const sl_ranking *last = sl_profile_ranking(profile, profile->rankings.count - 1);
    if (last->query.measure == &sl_measures[SL_MEASURE_NATIVE])
        take_native_rows(activity, last, query);
    sl_append_copies(&activity->warnings, &profile->warnings);
    activity->is_estimated = sl_profile_samples_objects(profile);
    activity->collections = profile->gc.collections;
    activity->full_collections = profile->gc.full_collections;
    activity->pause_ns = profile->gc.pause_ns;
    SL_FOR_EACH (const sl_process, process, &profile->processes) {
        bool is_running = process->ending == SL_ENDING_RUNNING;
        /* The counters of a running process are up to date, and its clock may be behind. */
        uint64_t age_ns = sl_os_unix_ns() - sl_lesser_of(process->start_unix_ns, sl_os_unix_ns());
        if (is_running)
            profile->span.to_ns = sl_greater_of(profile->span.to_ns, process->offset_ns + age_ns);
        if (process->is_replaced)
            continue;
        if (activity->processes++ == 0)
            activity->title =
                sl_format("%u, %s, %s", process->pid, process->runtime, process->title);
        activity->running += is_running;
    }
    take_memory(activity, profile);
    sl_range covered = sl_profile_covered(profile);
    return (double)(covered.to_ns - covered.from_ns) / 1e9;
}

/* ---- Sums ---- */

void sl_activity_add_counts(sl_activity *sum, const sl_activity *more, double factor)
{
    for (size_t name = 0; name < more->rows.count; name++) {
        const sl_top_row *added = sl_vector_at(&more->rows, name);
        sl_top_row *row = sl_reach(&sum->rows, name);
        row->values[SL_TOP_OBJECTS] += factor * added->values[SL_TOP_OBJECTS];
        row->bytes += factor * added->bytes;
    }
    sum->is_estimated |= more->is_estimated;
    sum->collections += factor * more->collections;
    sum->full_collections += factor * more->full_collections;
    sum->pause_ns += factor * more->pause_ns;
}

void sl_activity_add_rates(sl_activity *sum, const sl_activity *counts, double seconds)
{
    seconds = fmax(seconds, 1e-3);
    for (size_t name = 0; name < counts->rows.count; name++) {
        const sl_top_row *added = sl_vector_at(&counts->rows, name);
        sl_top_row *row = sl_reach(&sum->rows, name);
        row->values[SL_TOP_OBJECT_RATE] += fmax(added->values[SL_TOP_OBJECTS], 0) / seconds;
        row->values[SL_TOP_BYTE_RATE] += fmax(added->bytes, 0) / seconds;
        row->rate_variance += added->variance / (seconds * seconds);
    }
    sum->collection_rate += counts->collections / seconds;
    sum->paused_share += counts->pause_ns / 1e9 / seconds;
}

void sl_activity_add_processes(sl_activity *sum, const sl_activity *more)
{
    for (size_t name = 0; name < more->rows.count; name++) {
        const sl_top_row *added = sl_vector_at(&more->rows, name);
        sl_top_row *row = sl_reach(&sum->rows, name);
        for (sl_top_column column = 0; column < SL_TOP_COLUMNS; column++)
            row->values[column] += column == SL_TOP_OBJECTS ? 0 : added->values[column];
        row->rate_variance += added->rate_variance;
    }
    if (!sum->title && more->title)
        sum->title = sl_format("%s", more->title);
    sum->collection_rate += more->collection_rate;
    sum->paused_share += more->paused_share;
    sum->processes += more->processes;
    sum->running += more->running;
    sum->resident_bytes += more->resident_bytes;
    sum->is_proportional |= more->is_proportional;
    sum->limit_bytes = fmax(sum->limit_bytes, more->limit_bytes);
}
