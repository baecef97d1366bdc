#include "analysis/warnings.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/growth.h"
#include "util/alloc.h"

enum {
    PIDS_NAMED = 3,
};

typedef struct {
    size_t count;
    uint32_t pids[PIDS_NAMED];
} audience;

typedef struct {
    sl_string_set texts;
    sl_vector audiences; /* for the texts from id 1 */
} gathering;

static void warn(gathering *all, const sl_process *process, const char *text)
{
    uint32_t id = sl_need_id(sl_string_set_intern(&all->texts, text, strlen(text)));
    if (id > all->audiences.count)
        sl_need(sl_vector_extend(&all->audiences, 1));
    audience *concerned = sl_vector_at(&all->audiences, id - 1);
    if (concerned->count < PIDS_NAMED)
        concerned->pids[concerned->count] = process->pid;
    concerned->count++;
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

static bool asks_only_for_growth(const sl_profile *profile)
{
    return profile->rankings.count == 1 &&
           sl_profile_ranking(profile, 0)->query.measure == SL_MEASURE_GROWTH;
}

static bool leads_with(const sl_profile *profile, sl_subject subject)
{
    return profile->rankings.count > 0 && sl_profile_ranking(profile, 0)->query.subject == subject;
}

static bool asks_for_time(const sl_profile *profile)
{
    for (size_t i = 0; i < profile->rankings.count; i++) {
        if (sl_profile_ranking(profile, i)->query.subject == SL_OF_TIME)
            return true;
    }
    return false;
}

static void warn_of_lacks(gathering *all, const sl_profile *profile, const sl_process *process)
{
    bool shows_its_time = process->time_mode != SL_TIME_OFF && asks_for_time(profile);
    if (process->interval == 0 && leads_with(profile, SL_OF_OBJECTS) && !shows_its_time)
        warn(all, process, "no allocations were recorded (--alloc off)");
    if (process->time_mode == SL_TIME_OFF &&
        (leads_with(profile, SL_OF_TIME) || leads_with(profile, SL_OF_COMPILATIONS)))
        warn(all, process, "no time was recorded; run it with --time cpu or --time wall");
    if (shows_its_time && process->time_mode == SL_TIME_WALL && profile->time.has_mode[SL_TIME_CPU])
        warn(all, process, "its wall time is added to other processes' CPU time");
    if (process->cycles_by_chance && process->watched_by_chance < SL_WATCHES_TO_TRUST &&
        leads_with(profile, SL_OF_OBJECTS))
        warn(all, process,
             "too few of its GC cycles were watched, so its estimates are rough; give it longer, "
             "or use --alloc sampled");
    if (profile->wants_heap && !process->has_survey)
        warn(all, process, "it had no major GC, so its pages were not surveyed");
    if (asks_only_for_growth(profile) && process->growth_collections < SL_GROWTH_HIGHS)
        warn(all, process, "too few collections to tell steady growth from loading");
}

static void warn_of_pieces(gathering *all, const sl_profile *profile, const sl_process *process)
{
    bool has_gap = process->is_replaced && process->ending == SL_ENDING_ROTATED;
    if (profile->is_part_of_whole && !has_gap)
        return;
    unsigned first = process->first_piece;
    unsigned last = process->last_piece;
    char *which =
        first == last ? sl_format("piece %u", first) : sl_format("pieces %u to %u", first, last);
    char *text =
        has_gap
            ? sl_format("there is a gap after %s; live, peak and growth are of what follows it",
                        which)
            : sl_format("this is only %s of its recording, with all that was alive then", which);
    warn(all, process, text);
    free(text);
    free(which);
}

static void warn_of_process(gathering *all, const sl_profile *profile, const sl_process *process)
{
    for (size_t i = 0; i < process->warnings.count; i++)
        warn(all, process, *(char **)sl_vector_at(&process->warnings, i));
    if (process->first_piece > 1 || process->ending == SL_ENDING_ROTATED)
        warn_of_pieces(all, profile, process);
    if (process->is_replaced && process->ending == SL_ENDING_ABRUPT) {
        warn(all, process, "replaced by exec; what it allocated before that is not live");
    } else if (process->ending != SL_ENDING_COMPLETE && process->ending != SL_ENDING_ROTATED) {
        char *ending = describe_ending(process);
        bool is_of_time = process->time_mode != SL_TIME_OFF &&
                          (process->interval == 0 || leads_with(profile, SL_OF_TIME));
        char *text =
            sl_format("incomplete (%s); %s", ending,
                      is_of_time ? "its last samples are missing" : describe_liveness(process));
        warn(all, process, text);
        free(text);
        free(ending);
    }
    warn_of_lacks(all, profile, process);
}

static char *address(const audience *concerned, const char *text)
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

void sl_warnings_gather(sl_profile *profile)
{
    gathering all = {sl_string_set_new(), SL_VECTOR_OF(audience)};
    for (size_t i = 0; i < profile->processes.count; i++)
        warn_of_process(&all, profile, sl_profile_process(profile, i));
    for (uint32_t id = 1; id <= all.audiences.count; id++) {
        char *text =
            address(sl_vector_at(&all.audiences, id - 1), sl_string_set_at(&all.texts, id));
        sl_need(sl_vector_push(&profile->warnings, &text));
    }
    sl_string_set_free(&all.texts);
    sl_vector_free(&all.audiences);
}
