#include "analysis/warnings.h"

#include <inttypes.h>
#include <math.h>

enum {
    PIDS_NAMED = 3,
    /* Checkpoints are about 100 ms apart, and a busy machine delays them. */
    NOTABLE_CUT_NS = 300000000,
    /* The work that is asked for: this many seconds, or this many times the loading. */
    ENOUGH_WORK = 10,
};

typedef struct {
    size_t count;
    uint32_t pids[PIDS_NAMED];
    const char *title; /* of its one process, or of the kind that all are of, or NULL */
    const char *kind_title;
} audience;

typedef struct {
    const sl_profile *profile;
    const sl_measure *lead;
    unsigned shown;
    sl_string_set texts;
    sl_vector audiences; /* for the texts from id 1 */
} gathering;

static void warn(gathering *all, const sl_process *process, const char *text)
{
    audience *concerned = sl_reach(&all->audiences, sl_intern_text(&all->texts, text) - 1);
    if (concerned->count < PIDS_NAMED)
        concerned->pids[concerned->count] = process->pid;
    if (concerned->count++ == 0) {
        concerned->title = all->profile->processes.count > 1 ? process->title : NULL;
        concerned->kind_title = process->kind_title;
    } else if (concerned->title) {
        bool is_alike = strcmp(concerned->kind_title, process->kind_title) == 0;
        concerned->title = is_alike ? process->kind_title : NULL;
    }
}

static void warn_and_free(gathering *all, const sl_process *process, char *text)
{
    warn(all, process, text);
    free(text);
}

static char *describe_ending(const sl_process *process)
{
    switch (process->ending) {
    case SL_ENDING_RUNNING:
        return sl_format("still running");
    case SL_ENDING_ABRUPT:
        return sl_format("ended by a kill, exit! or exec");
    case SL_ENDING_CUT:
        return sl_format("%s is cut off after byte %zu", process->file, process->good_size);
    case SL_ENDING_DAMAGED:
        return sl_format("%s is damaged after byte %zu", process->file, process->good_size);
    default:
        return sl_format("stopped early");
    }
}

static const char *describe_liveness(const sl_process *process)
{
    if (!process->collections)
        return "it had no GC, so nothing is known to be live";
    return process->is_last_collection_full
               ? "live is as of its last GC"
               : "live is as of its last GC, a minor one that leaves old garbage";
}

static bool leads_with(const gathering *all, sl_mode mode)
{
    return all->lead->subject->mode == mode;
}

static bool shows(const gathering *all, sl_measure_id measure)
{
    return all->shown & sl_measure_bit(&sl_measures[measure]);
}

static void warn_of_lacks(gathering *all, const sl_process *process)
{
    const sl_profile *profile = all->profile;
    bool shows_its_time = process->time_mode != SL_TIME_OFF && shows(all, SL_MEASURE_TIME);
    if (process->interval == 0 && leads_with(all, SL_MODE_ALLOC) && !shows_its_time)
        warn(all, process, "no allocations were recorded (--alloc off)");
    if (process->time_mode == SL_TIME_OFF && leads_with(all, SL_MODE_TIME))
        warn(all, process, "no time was recorded; run it with --time cpu or --time wall");
    if (process->native_interval_bytes == 0 && leads_with(all, SL_MODE_NATIVE))
        warn(all, process, "malloc was not sampled; run it with --native on");
    for (size_t i = 0; leads_with(all, SL_MODE_NATIVE) && i < process->native_warnings.count; i++)
        warn(all, process, *(char **)sl_vector_at(&process->native_warnings, i));
    if (shows_its_time && process->time_mode == SL_TIME_WALL && profile->has_time_mode[SL_TIME_CPU])
        warn(all, process, "its wall time is added to other processes' CPU time");
    if (process->time_mode == SL_TIME_CPU && all->lead == &sl_measures[SL_MEASURE_GVL])
        warn(all, process, "CPU time has no waits; run it with --time wall");
    if (process->hides_gvl_waits && shows(all, SL_MEASURE_GVL))
        warn(all, process,
             "on Ruby 3.1 waits for the GVL can't be told apart from other waits, and count as "
             "blocked");
    if (process->cycles_by_chance && process->watched_by_chance < SL_WATCHES_TO_TRUST &&
        process->role != SL_ROLE_PARENT && leads_with(all, SL_MODE_ALLOC))
        warn(all, process,
             "too few of its GC cycles were watched, so its estimates are rough; give it longer, "
             "or use --alloc sampled");
    if (profile->wants_heap && !process->has_survey)
        warn(all, process, "it had no major GC, so its pages were not surveyed");
}

static void warn_of_range(gathering *all, const sl_process *process)
{
    if (process->longest_cut_ns > NOTABLE_CUT_NS && leads_with(all, SL_MODE_ALLOC))
        warn_and_free(all, process,
                      sl_format("at the range's ends, allocations are timed only to within %s, and "
                                "are spread evenly over that",
                                sl_format_duration((double)process->longest_cut_ns).text));
    if (process->has_exited && (shows(all, SL_MEASURE_LIVE) || shows(all, SL_MEASURE_NATIVE)) &&
        !process->is_replaced)
        warn(all, process, "ended before the range did, so nothing of it is alive");
}

static void warn_of_pieces(gathering *all, const sl_process *process)
{
    bool has_gap = process->is_replaced && process->ending == SL_ENDING_ROTATED;
    if (all->profile->is_part_of_whole && !has_gap)
        return;
    unsigned first = process->first_piece;
    unsigned last = process->last_piece;
    char *which =
        first == last ? sl_format("piece %u", first) : sl_format("pieces %u to %u", first, last);
    warn_and_free(
        all, process,
        has_gap
            ? sl_format("there is a gap after %s; live, peak and growth are of what follows it",
                        which)
            : sl_format("this is only %s of its recording, with all that was alive then", which));
    free(which);
}

static void warn_of_process(gathering *all, const sl_process *process)
{
    SL_FOR_EACH (char *, text, &process->warnings)
        warn(all, process, *text);
    if (process->first_piece > 1 || process->ending == SL_ENDING_ROTATED)
        warn_of_pieces(all, process);
    if (process->is_replaced && process->ending == SL_ENDING_ABRUPT) {
        warn(all, process, "replaced by exec; what it allocated before that is not live");
    } else if (process->ending != SL_ENDING_COMPLETE && process->ending != SL_ENDING_ROTATED) {
        char *ending = describe_ending(process);
        bool is_of_samples = leads_with(all, SL_MODE_NATIVE) ||
                             (process->time_mode != SL_TIME_OFF &&
                              (process->interval == 0 || all->lead->subject->has_totals));
        warn_and_free(
            all, process,
            sl_format("incomplete (%s); %s", ending,
                      is_of_samples ? "its last samples are missing" : describe_liveness(process)));
        free(ending);
    }
    warn_of_lacks(all, process);
    warn_of_range(all, process);
}

static char *address_by_pid(const audience *concerned, const char *text)
{
    const uint32_t *pids = concerned->pids;
    if (concerned->count == 1)
        return pids[0] ? sl_format("pid %" PRIu32 ": %s", pids[0], text) : sl_format("%s", text);
    if (concerned->count == 2)
        return sl_format("pids %" PRIu32 " and %" PRIu32 ": %s", pids[0], pids[1], text);
    if (concerned->count == 3)
        return sl_format("pids %" PRIu32 ", %" PRIu32 " and %" PRIu32 ": %s", pids[0], pids[1],
                         pids[2], text);
    return sl_format("pids %" PRIu32 ", %" PRIu32 " and %zu more: %s", pids[0], pids[1],
                     concerned->count - 2, text);
}

static char *address(const audience *concerned, const char *text)
{
    char *by_pid = address_by_pid(concerned, text);
    if (!concerned->title || !concerned->pids[0])
        return by_pid;
    char *by_title = sl_format("%s, %s", concerned->title, by_pid);
    free(by_pid);
    return by_title;
}

static void warn_of_filter(sl_profile *profile, const sl_measure *lead)
{
    const sl_filter *filter = &profile->filter;
    if (filter->has_range && lead->timing == SL_TIMING_WHOLE_RUN)
        sl_append_text(&profile->warnings,
                       sl_format("\"%s\" is of the whole run; --from and --to don't narrow it",
                                 lead->heading));
    for (size_t i = 0; i < filter->pid_count; i++) {
        bool is_found = false;
        SL_FOR_EACH (const sl_process, process, &profile->processes)
            is_found |= process->pid == filter->pids[i];
        if (!is_found)
            sl_append_text(
                &profile->warnings,
                sl_format("pid %" PRIu32 " is in none of these recordings", filter->pids[i]));
    }
    if (filter->label && !profile->has_label)
        sl_append_text(&profile->warnings,
                       sl_format("nothing has the label %s; --by label lists those that there are",
                                 filter->label));
}

char *sl_describe_short_run(const sl_profile *profile)
{
    double work_ns = 0;
    double loading_ns = 0;
    SL_FOR_EACH (const sl_process, process, &profile->processes) {
        work_ns = fmax(work_ns, process->work_ns);
        loading_ns = fmax(loading_ns, process->loading_ns);
    }
    return sl_format("%s of work is too short to tell a leak from loading; record for at least %s",
                     sl_format_duration(work_ns).text,
                     sl_format_duration(ENOUGH_WORK * ceil(fmax(loading_ns / 1e9, 1)) * 1e9).text);
}

static void warn_of_short_run(sl_profile *profile)
{
    SL_FOR_EACH (const sl_process, process, &profile->processes) {
        if (!process->is_too_short)
            return;
    }
    sl_append_text(&profile->warnings, sl_describe_short_run(profile));
}

void sl_profile_warn(sl_profile *profile, const sl_measure *lead, unsigned shown)
{
    gathering all = {profile, lead, shown, sl_string_set_new(), SL_VECTOR_OF(audience)};
    warn_of_filter(profile, lead);
    if (lead->timing == SL_TIMING_CHANGE && !profile->filter.has_range)
        warn_of_short_run(profile);
    SL_FOR_EACH (const sl_process, process, &profile->processes)
        warn_of_process(&all, process);
    for (uint32_t id = 1; id <= all.audiences.count; id++)
        sl_append_text(&profile->warnings, address(sl_vector_at(&all.audiences, id - 1),
                                                   sl_string_set_at(&all.texts, id)));
    sl_string_set_free(&all.texts);
    sl_vector_free(&all.audiences);
}
