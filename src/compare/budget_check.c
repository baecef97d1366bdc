#include "compare/budget_check.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/charging.h"
#include "base/message.h"
#include "compare/odds.h"
#include "report/gc_view.h"
#include "report/nursery_views.h"
#include "util/alloc.h"

/* If none was sampled, there are fewer than this many samples' worth, 19 times out of 20. */
#define UNSEEN_SAMPLES 3.0

typedef struct {
    sl_budget_check *check;
    /* Why figures would be too low, or NULL. */
    char *lack_of_objects;
    char *gap_in_objects;
    char *gap_in_collections;
    char *gap_in_stacks;
    double odds;
} reading;

/* ---- Measuring ---- */

static void add_objects(sl_verdict *verdict, const sl_recording *recording, sl_census census,
                        const bool *is_in)
{
    const sl_usage *all = census.usages;
    census.usages = sl_zeroed(recording->origins.count, sizeof *all);
    for (size_t i = 0; i < recording->origins.count; i++) {
        if (is_in[((const sl_origin *)sl_vector_at(&recording->origins, i))->stack])
            census.usages[i] = all[i];
    }
    sl_ranking_add(&verdict->sites, recording, &census);
    free(census.usages);
}

/* Returns the time in those of a cycle's pauses that are over the limit. */
static double add_pauses(sl_verdict *verdict, const sl_recording *recording, size_t index)
{
    const sl_cycle *cycle = sl_vector_at(&recording->cycles, index);
    bool is_last = index + 1 == recording->cycles.count;
    size_t end = is_last ? recording->pauses.count : cycle[1].first_pause;
    double over_ns = 0;
    for (size_t i = cycle->first_pause; i < end; i++) {
        double ns = (double)((sl_gc_pause *)sl_vector_at(&recording->pauses, i))->duration_ns;
        sl_need(sl_vector_push(&verdict->pauses, &ns));
        over_ns += ns > verdict->limit->most ? ns : 0;
    }
    return over_ns;
}

static bool is_of_one_pause(const sl_limit *limit)
{
    return limit->figure == SL_FIGURE_GC_LONGEST || limit->figure == SL_FIGURE_GC_PERCENTILE;
}

static void add_collections(sl_verdict *verdict, const sl_recording *recording,
                            const sl_census *census, const bool *is_in)
{
    sl_recording part = *recording;
    part.cycles = SL_VECTOR_OF(sl_cycle);
    for (size_t i = 0; i < recording->cycles.count; i++) {
        sl_cycle cycle = *(sl_cycle *)sl_vector_at(&recording->cycles, i);
        if (cycle.is_closing || !is_in[cycle.stack])
            continue;
        if (is_of_one_pause(verdict->limit))
            cycle.pause_ns = add_pauses(verdict, recording, i);
        if (!is_of_one_pause(verdict->limit) || cycle.pause_ns > 0)
            sl_need(sl_vector_push(&part.cycles, &cycle));
    }
    sl_ranking_add(&verdict->sites, &part, census);
    sl_vector_free(&part.cycles);
}

static void note(char **gap, const sl_recording *recording, const char *text)
{
    if (!*gap)
        *gap = sl_format("pid %u: %s", (unsigned)recording->pid, text);
}

static void note_gaps(reading *read, const sl_recording *recording)
{
    if (recording->interval == 0)
        note(&read->lack_of_objects, recording, "no objects were recorded; use --alloc exact");
    for (size_t i = 0; i < recording->warnings.count; i++) {
        const sl_note *warning = sl_vector_at(&recording->warnings, i);
        if (*warning->text && strcmp(warning->key, "objects") == 0)
            note(&read->gap_in_objects, recording, warning->text);
        if (*warning->text && strcmp(warning->key, "GCs") == 0)
            note(&read->gap_in_collections, recording, warning->text);
        if (*warning->text && strcmp(warning->key, "overflow") == 0)
            note(&read->gap_in_stacks, recording, warning->text);
    }
}

static void see(void *context, const sl_recording *recording, const sl_census *census)
{
    reading *read = context;
    sl_budget_check *check = read->check;
    note_gaps(read, recording);
    read->odds = fmax(read->odds, sl_longest_odds(recording));
    sl_vocabulary_add(&check->known, recording);
    for (size_t i = 0; i < check->verdicts.count; i++) {
        sl_verdict *verdict = sl_vector_at(&check->verdicts, i);
        bool *is_in = sl_scope_stacks(verdict->limit, recording);
        if (sl_figure_is_of_gc(verdict->limit->figure))
            add_collections(verdict, recording, census, is_in);
        else
            add_objects(verdict, recording, *census, is_in);
        free(is_in);
    }
}

/* ---- Judging ---- */

static int compare_pauses(const void *left, const void *right)
{
    double difference = *(const double *)left - *(const double *)right;
    return (difference > 0) - (difference < 0);
}

static double measure_collections(sl_verdict *verdict)
{
    if (verdict->limit->figure == SL_FIGURE_GC_COUNT)
        return verdict->sites.total.collections;
    if (verdict->limit->figure == SL_FIGURE_GC_TOTAL)
        return verdict->sites.total.pause_ns;
    sl_vector_sort(&verdict->pauses, compare_pauses);
    return sl_gc_profile_percentile(&(sl_gc_profile){.durations = verdict->pauses},
                                    verdict->limit->percentile / 100);
}

static void measure(sl_verdict *verdict, double odds)
{
    enum {
        SMALLEST_OBJECT = 16
    };
    sl_ranking_finish(&verdict->sites);
    const sl_figures *total = &verdict->sites.total;
    if (sl_figure_is_of_gc(verdict->limit->figure)) {
        verdict->value = measure_collections(verdict);
    } else {
        bool is_count = sl_figure_unit(verdict->limit->figure) == SL_UNIT_COUNT;
        sl_amount error = sl_figures_error(total);
        verdict->value = round(is_count ? total->amount.objects : total->amount.bytes);
        verdict->error = is_count ? error.objects : error.bytes;
        if (verdict->value == 0 && odds > 1)
            verdict->error = UNSEEN_SAMPLES * odds * (is_count ? 1 : SMALLEST_OBJECT);
    }
    verdict->is_over = verdict->value > verdict->limit->most;
    verdict->is_close = fabs(verdict->value - verdict->limit->most) < verdict->error;
}

static const char *find_gap(const reading *read, const sl_limit *limit)
{
    const char *label = limit->names[SL_SCOPE_LABEL];
    if (read->gap_in_stacks &&
        (label || limit->names[SL_SCOPE_METHOD] || limit->names[SL_SCOPE_CLASS]))
        return read->gap_in_stacks;
    if (label && *label != '(' &&
        sl_vocabulary_has(&read->check->known, SL_SCOPE_LABEL, "(other labels)"))
        return "there were too many labels to tell them all apart";
    return sl_figure_is_of_gc(limit->figure) ? read->gap_in_collections : read->gap_in_objects;
}

static bool has_names(const sl_budget_check *check, sl_verdict *verdict)
{
    const sl_limit *limit = verdict->limit;
    for (sl_scope scope = 0; scope < SL_SCOPE_COUNT; scope++) {
        const char *name = limit->names[scope];
        if (!name || sl_vocabulary_has(&check->known, scope, name))
            continue;
        verdict->is_absent = true;
        if (limit->is_optional)
            continue;
        const char *nearest = sl_vocabulary_nearest(&check->known, scope, name);
        sl_say("%s, line %zu: the %s \"%s\" is not in the recording; %s%s%sif it may be absent, "
               "begin the line with \"optional\"",
               check->budget_name, limit->line, sl_scope_names[scope], name,
               nearest ? "did you mean \"" : "", nearest ? nearest : "", nearest ? "\"? Or " : "");
        return false;
    }
    return true;
}

/* What is to be said of its file, or NULL. The last piece knows all that is alive. */
static const char *find_lack(const sl_process *process, const sl_limit *limit)
{
    bool is_live = sl_figure_is_live(limit->figure);
    if (process->is_replaced && (is_live || process->ending == SL_ENDING_ABRUPT))
        return NULL;
    if (process->ending == SL_ENDING_ROTATED || (process->first_piece > 1 && !is_live))
        return "lacks some of its recording's pieces";
    if (process->ending == SL_ENDING_RUNNING)
        return "is still being written";
    return process->ending == SL_ENDING_COMPLETE ? NULL : "is incomplete";
}

/* These are true of many limits at once, so only the first is named. */
static bool can_answer(const reading *read, const sl_limit *limit)
{
    const sl_budget_check *check = read->check;
    if (read->lack_of_objects && !sl_figure_is_of_gc(limit->figure)) {
        sl_say("%s, line %zu can't be answered: %s", check->budget_name, limit->line,
               read->lack_of_objects);
        return false;
    }
    const char *gap = find_gap(read, limit);
    const char *file = "";
    for (size_t i = 0; !gap && i < check->report.profile.processes.count; i++) {
        const sl_process *process = sl_profile_process(&check->report.profile, i);
        gap = find_lack(process, limit);
        file = process->file;
    }
    if (!gap || check->allows_incomplete)
        return true;
    sl_say("%s, line %zu can't be answered: %s%s%s; --allow-incomplete judges what is there",
           check->budget_name, limit->line, file, *file ? " " : "", gap);
    return false;
}

static bool judge(const reading *read)
{
    sl_budget_check *check = read->check;
    sl_verdict *verdicts = check->verdicts.items;
    for (size_t i = 0; i < check->verdicts.count; i++) {
        if (!can_answer(read, verdicts[i].limit))
            return false;
    }
    bool are_known = true;
    for (size_t i = 0; i < check->verdicts.count; i++) {
        are_known &= has_names(check, &verdicts[i]);
        measure(&verdicts[i], read->odds);
        check->failures += verdicts[i].is_over;
    }
    return are_known;
}

static sl_verdict open_verdict(const sl_limit *limit, bool to_app)
{
    sl_query query = {
        .subject = sl_figure_is_of_gc(limit->figure) ? SL_OF_COLLECTIONS : SL_OF_OBJECTS,
        .measure = sl_figure_is_live(limit->figure) ? SL_MEASURE_LIVE : SL_MEASURE_ALLOCATED,
        .key = SL_KEY_SITE,
        .to_app = to_app,
        .sorts_by_objects = sl_figure_unit(limit->figure) == SL_UNIT_COUNT,
        .only_class = limit->names[SL_SCOPE_CLASS],
    };
    return (sl_verdict){
        .limit = limit, .sites = sl_ranking_new(query), .pauses = SL_VECTOR_OF(double)};
}

static bool asks_for_objects(const sl_budget *budget)
{
    for (size_t i = 0; i < budget->limits.count; i++) {
        if (!sl_figure_is_of_gc(((const sl_limit *)sl_vector_at(&budget->limits, i))->figure))
            return true;
    }
    return false;
}

bool sl_budget_check_run(sl_budget_check *check, const sl_budget *budget, char *const *paths,
                         size_t count)
{
    /* The view decides which warnings there are. */
    const sl_view *view = asks_for_objects(budget) ? &sl_paths_view : &sl_gc_view;
    check->report = sl_report_new(view, (sl_query){.key = SL_KEY_THREAD}, 1);
    check->known = sl_vocabulary_new();
    check->verdicts = SL_VECTOR_OF(sl_verdict);
    for (size_t i = 0; i < budget->limits.count; i++) {
        sl_verdict verdict = open_verdict(sl_vector_at(&budget->limits, i), check->to_app);
        sl_need(sl_vector_push(&check->verdicts, &verdict));
    }
    reading read = {.check = check};
    check->report.profile.onlooker = (sl_onlooker){see, &read};
    bool is_read = sl_report_add_files(&check->report, paths, count, false);
    check->report.profile.onlooker = (sl_onlooker){0};
    sl_report_finish(&check->report);
    bool is_answered = is_read && judge(&read);
    free(read.lack_of_objects);
    free(read.gap_in_objects);
    free(read.gap_in_collections);
    free(read.gap_in_stacks);
    return is_answered;
}

void sl_budget_check_free(sl_budget_check *check)
{
    for (size_t i = 0; i < check->verdicts.count; i++) {
        sl_verdict *verdict = sl_vector_at(&check->verdicts, i);
        sl_ranking_free(&verdict->sites);
        sl_vector_free(&verdict->pauses);
    }
    sl_vector_free(&check->verdicts);
    sl_vocabulary_free(&check->known);
    sl_report_free(&check->report);
}
