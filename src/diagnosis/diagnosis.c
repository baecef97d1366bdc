#include "diagnosis/diagnosis.h"

#include "analysis/warnings.h"
#include "diagnosis/finders.h"
#include "heap_graph/snapshot.h"

enum {
    /* With less alive, a run that is too short leaves nothing in doubt. */
    DOUBTFUL_BYTES = 1000000,
    JOB_SECONDS_MAX = 5,
};

static void (*const finders[])(const sl_examination *exam) = {
    sl_find_native_leaks, sl_find_leaks,        sl_find_excess_memory, sl_find_gc_trouble,
    sl_find_lost_time,    sl_find_copied_pages, sl_find_heavy_test,
};

static const sl_measure_id needed[] = {SL_MEASURE_ALLOCATED, SL_MEASURE_GROWTH, SL_MEASURE_DEGRADED,
                                       SL_MEASURE_PINNED,    SL_MEASURE_GC,     SL_MEASURE_TIME,
                                       SL_MEASURE_SHARING,   SL_MEASURE_LIVE,   SL_MEASURE_GVL};

/* ---- One recording ---- */

static bool examine(void *context, sl_aggregation *aggregation)
{
    sl_diagnosis *diagnosis = context;
    sl_process *process = sl_vector_at(&diagnosis->profile->processes, aggregation->process);
    sl_vector findings = SL_VECTOR_OF(sl_finding);
    sl_examination exam = {diagnosis->profile,
                           process,
                           aggregation,
                           aggregation->reader.recording,
                           &aggregation->symbols->stacks,
                           aggregation->leaks,
                           sl_resident_read(aggregation->reader.recording, true),
                           &process->warnings,
                           &findings};
    size_t warnings = process->warnings.count;
    for (size_t i = 0; i < SL_COUNT_OF(finders); i++)
        finders[i](&exam);
    diagnosis->has_doubt |= process->warnings.count > warnings;
    sl_vector snapshots = sl_snapshots_list(exam.recording);
    if (snapshots.count > 0 && !diagnosis->snapshot_file)
        diagnosis->snapshot_file = process->file;
    const sl_filter *filter = &diagnosis->profile->filter;
    if (!filter->has_range && !sl_filter_picks_cells(filter))
        sl_abrupt_end_offer(
            &diagnosis->abrupt_end, &exam,
            sl_threshold_snapshot_offer(&diagnosis->at_threshold, &exam, &snapshots));
    sl_vector_free(&snapshots);
    sl_symptom symptom = sl_symptom_of(&exam);
    sl_append(&diagnosis->symptoms, &symptom);
    SL_FOR_EACH (sl_finding, finding, &findings)
        sl_append(&diagnosis->findings, finding);
    sl_vector_free(&findings);
    sl_vector_free(&exam.resident);
    return true;
}

void sl_diagnosis_begin(sl_diagnosis *diagnosis, sl_profile *profile)
{
    *diagnosis =
        (sl_diagnosis){profile, SL_VECTOR_OF(sl_symptom), .findings = SL_VECTOR_OF(sl_finding)};
    for (size_t i = 0; i < SL_COUNT_OF(needed); i++)
        profile->measures |= sl_measure_bit(&sl_measures[needed[i]]);
    sl_append(&profile->observers, &(sl_observer){examine, diagnosis});
}

/* ---- The run ---- */

/* A child that does one job and ends gives back all that it has built. A worker that is replaced
 * lives longer than that. */
static bool is_one_job(const sl_profile *profile, const sl_process *process, bool is_gone)
{
    uint64_t run_ns = profile->span.to_ns - profile->span.from_ns;
    return process->role == SL_ROLE_WORKER &&
           (is_gone ? process->wall_ns < run_ns / 2
                    : process->wall_ns < run_ns / 4 && process->work_ns < JOB_SECONDS_MAX * 1e9);
}

/* In a sample, two workers' findings of one route may name different lines. One line's leak
 * may be under different routes. */
static bool is_same(const sl_finding *one, const sl_finding *other)
{
    return strcmp(one->kind->name, other->kind->name) == 0 &&
           (one->label == other->label
                ? one->label || one->line == other->line
                : one->kind->stake == SL_STAKE_UNBOUNDED && one->line == other->line);
}

static void merge(sl_finding *known, const sl_finding *more)
{
    bool is_worse = more->kind->stake == known->kind->stake
                        ? more->most > known->most
                        : more->kind->stake < known->kind->stake;
    sl_finding sum = is_worse ? *more : *known;
    const sl_finding *rest = is_worse ? known : more;
    if (sum.kind == rest->kind && !sum.kind->is_of_one_moment) {
        sl_amount_add(&sum.amount, rest->amount);
        sl_amount_add(&sum.variance, rest->variance);
        sl_amount_add(&sum.whole, rest->whole);
        sum.native_bytes += rest->native_bytes;
        sum.buffers += rest->buffers;
        sum.hidden_bytes += rest->hidden_bytes;
        sum.time = (sl_range){sl_lesser_of(sum.time.from_ns, rest->time.from_ns),
                              sl_greater_of(sum.time.to_ns, rest->time.to_ns)};
        sum.per_second = sl_finding_pace(&sum);
    }
    sum.processes = known->processes + (known->last_process != more->process);
    sum.last_process = more->process;
    sum.label = known->label == more->label ? sum.label : 0;
    *known = sum;
}

static void add_finding(sl_vector *findings, sl_finding *finding)
{
    finding->most = finding->amount.size;
    finding->last_process = finding->process;
    SL_FOR_EACH (sl_finding, known, findings) {
        if (is_same(known, finding)) {
            merge(known, finding);
            return;
        }
    }
    sl_append(findings, finding);
}

static void merge_processes(sl_diagnosis *diagnosis)
{
    const sl_profile *profile = diagnosis->profile;
    sl_symptom *symptoms = diagnosis->symptoms.items;
    sl_vector merged = SL_VECTOR_OF(sl_finding);
    SL_FOR_EACH (sl_finding, finding, &diagnosis->findings) {
        if (finding->kind->stake == SL_STAKE_UNBOUNDED &&
            is_one_job(profile, sl_profile_process(profile, finding->process), finding->is_gone))
            sl_symptom_drop_trend(&symptoms[finding->process]);
        else
            add_finding(&merged, finding);
    }
    for (size_t i = 0; i < profile->processes.count; i++) {
        if (is_one_job(profile, sl_profile_process(profile, i), false))
            sl_symptom_drop_trend(&symptoms[i]);
    }
    sl_vector_free(&diagnosis->findings);
    diagnosis->findings = merged;
}

static int compare_findings(const void *left_finding, const void *right_finding)
{
    const sl_finding *left = left_finding;
    const sl_finding *right = right_finding;
    int order = sl_descending(right->kind->stake, left->kind->stake);
    /* Growth that has no line may be the allocator's, which levels off. */
    if (!order && left->kind->stake == SL_STAKE_UNBOUNDED)
        order = sl_descending(left->line != 0, right->line != 0);
    return order ? order : sl_descending(left->amount.size, right->amount.size);
}

static char *describe_health(const sl_diagnosis *diagnosis, const char *short_run)
{
    const sl_profile *profile = diagnosis->profile;
    if (profile->filter.has_range)
        return sl_format("Nothing deserves attention in this range. Leaks and peaks are judged "
                         "only without --from and --to.");
    if (sl_filter_picks_cells(&profile->filter))
        return sl_format("Nothing that the filters keep deserves attention.");
    if (!sl_profile_has_objects(profile))
        return sl_format(
            "Nothing deserves attention, but a small leak would not show without objects.");
    if (short_run)
        return sl_format("Nothing deserves attention, but %s.", short_run);
    SL_FOR_EACH (const sl_symptom, symptom, &diagnosis->symptoms) {
        if (symptom->growth_per_second > 0)
            return sl_format(
                "Nothing deserves attention yet. Memory was still rising, as it does "
                "while caches fill, and no site leaks. If it goes on, record for longer.");
        if (symptom->last_rise > 0)
            return sl_format(
                "Nothing deserves attention yet. Memory rose too late in the run to tell "
                "why; record for longer.");
    }
    return sl_format("Nothing deserves attention: no leak, no peak, and no trouble with the GC.");
}

static void describe_symptom(sl_diagnosis *diagnosis)
{
    const sl_profile *profile = diagnosis->profile;
    const sl_abrupt_end *end = &diagnosis->abrupt_end;
    const sl_threshold_snapshot *snapshot = &diagnosis->at_threshold;
    sl_vector *lines = &diagnosis->symptom_lines;
    *lines = SL_VECTOR_OF(char *);
    sl_abrupt_end_describe(end, profile, lines);
    sl_threshold_snapshot_describe(snapshot, profile,
                                   end->is_known && end->process == snapshot->process, lines);
    diagnosis->opening_lines = lines->count;
    if (snapshot->number)
        diagnosis->snapshot_file = sl_profile_process(profile, snapshot->process)->file;
    sl_vector kinds = sl_symptom_lines(profile, diagnosis->symptoms.items);
    sl_append_copies(lines, &kinds);
    sl_free_texts(&kinds);
}

void sl_diagnosis_finish(sl_diagnosis *diagnosis)
{
    sl_profile *profile = diagnosis->profile;
    sl_vector *findings = &diagnosis->findings;
    merge_processes(diagnosis);
    sl_vector_sort(findings, compare_findings);
    findings->count = sl_lesser_of(findings->count, SL_FINDINGS_MAX);
    describe_symptom(diagnosis);

    bool has_leak =
        findings->count > 0 && ((sl_finding *)findings->items)->kind->stake == SL_STAKE_UNBOUNDED;
    bool is_short = !has_leak && !profile->filter.has_range && sl_profile_has_objects(profile);
    double kept_bytes = 0;
    SL_FOR_EACH (const sl_process, process, &profile->processes) {
        is_short &= process->is_short;
        kept_bytes += process->kept_bytes;
    }
    char *short_run = is_short ? sl_describe_short_run(profile) : NULL;
    bool warns = is_short && kept_bytes >= DOUBTFUL_BYTES;
    if (findings->count == 0)
        diagnosis->verdict = warns || diagnosis->has_doubt || diagnosis->opening_lines > 0
                                 ? sl_format("Nothing else deserves attention.")
                                 : describe_health(diagnosis, short_run);
    if (warns)
        sl_append_text(&profile->warnings, short_run);
    else
        free(short_run);
}

void sl_diagnosis_free(sl_diagnosis *diagnosis)
{
    sl_vector_free(&diagnosis->symptoms);
    sl_vector_free(&diagnosis->findings);
    sl_free_texts(&diagnosis->symptom_lines);
    sl_threshold_snapshot_free(&diagnosis->at_threshold);
    free(diagnosis->verdict);
}
