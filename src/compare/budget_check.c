#include "compare/budget_check.h"

#include <math.h>

#include "analysis/warnings.h"
#include "util/errors.h"

/* If none was sampled, there are fewer than this many samples' worth, 19 times out of 20. */
#define UNSEEN_SAMPLES 3.0
#define SMALLEST_OBJECT 16

typedef struct {
    sl_budget_check *check;
    /* Why figures would be too low, or NULL. */
    char *lack_of_objects;
    char *lack_of_blocks;
    char *gap_in_objects;
    char *gap_in_blocks;
    char *gap_in_collections;
    char *gap_in_stacks;
} reading;

/* ---- Measuring ---- */

static bool is_of_one_pause(const sl_limit *limit)
{
    return limit->figure == SL_FIGURE_GC_LONGEST || limit->figure == SL_FIGURE_GC_PERCENTILE;
}

static bool is_of_objects(const sl_limit *limit)
{
    return sl_figure_measure(limit->figure)->subject->mode == SL_MODE_ALLOC;
}

static bool is_of_blocks(const sl_limit *limit)
{
    return sl_figure_measure(limit->figure)->subject->mode == SL_MODE_NATIVE;
}

static void add_pauses(sl_verdict *verdict, const sl_timeline *timeline)
{
    sl_cost_table over = sl_cost_table_new(SL_ONE_PERIOD);
    SL_FOR_EACH (const sl_timed_collection, collection, &timeline->collections) {
        if (!sl_cell_filter_keeps(&verdict->long_pauses.scope, &collection->cell))
            continue;
        double over_ns = 0;
        SL_FOR_EACH (const sl_gc_pause, pause, &collection->pauses) {
            double ns = (double)pause->duration_ns;
            sl_append(&verdict->pauses, &ns);
            over_ns += ns > verdict->limit->most ? ns : 0;
        }
        if (over_ns > 0)
            sl_cost_table_add(&over, verdict->long_pauses.query.measure,
                              (sl_cost_key){.cell = sl_intern(&over.cells, &collection->cell)},
                              (sl_cost_sum){{over_ns, 1}, .part_value = collection->cell.part});
    }
    free(sl_ranking_add(&verdict->long_pauses, &over));
    sl_cost_table_free(&over);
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
    if (recording->native.interval_bytes == 0)
        note(&read->lack_of_blocks, recording, "malloc was not sampled; use --native on");
    SL_FOR_EACH (const sl_note, warning, &recording->warnings) {
        if (*warning->text && strcmp(warning->key, "objects") == 0)
            note(&read->gap_in_objects, recording, warning->text);
        if (*warning->text && strcmp(warning->key, "native") == 0)
            note(&read->gap_in_blocks, recording, warning->text);
        if (*warning->text && strcmp(warning->key, "GCs") == 0)
            note(&read->gap_in_collections, recording, warning->text);
        if (*warning->text && strcmp(warning->key, "overflow") == 0)
            note(&read->gap_in_stacks, recording, warning->text);
    }
}

static bool add_recording(void *context, sl_aggregation *aggregation)
{
    reading *read = context;
    sl_budget_check *check = read->check;
    note_gaps(read, aggregation->reader.recording);
    sl_vocabulary_add(&check->known, aggregation->reader.recording);
    SL_FOR_EACH (sl_verdict, verdict, &check->verdicts) {
        if (is_of_one_pause(verdict->limit))
            add_pauses(verdict,
                       &sl_profile_process(&check->profile, aggregation->process)->timeline);
    }
    return true;
}

/* ---- Judging ---- */

static void measure(sl_verdict *verdict, const sl_profile *profile, const sl_ranking *sites)
{
    const sl_limit *limit = verdict->limit;
    sl_quantity quantity = sl_budget_figures[limit->figure].quantity;
    verdict->sites = sites;
    verdict->value = round(sl_amount_of(sites->total.amount, quantity));
    verdict->error = sl_amount_of(sl_error_of(sites->total.variance), quantity);
    if (verdict->value == 0 && is_of_blocks(limit))
        verdict->error = UNSEEN_SAMPLES * profile->native_interval_bytes;
    else if (verdict->value == 0 && sl_profile_has_errors(profile, sites->query.measure))
        verdict->error =
            UNSEEN_SAMPLES * profile->longest_odds * (quantity == SL_COUNT ? 1 : SMALLEST_OBJECT);
    if (is_of_one_pause(limit)) {
        sl_durations_sort(&verdict->pauses);
        verdict->value = sl_durations_percentile(&verdict->pauses, limit->percentile / 100);
        sl_ranking_finish(&verdict->long_pauses);
        verdict->sites = &verdict->long_pauses;
    }
    if (limit->is_per_request) {
        verdict->requests = sl_requests_count(&profile->requests, &profile->symbols->texts,
                                              limit->names[SL_SCOPE_LABEL], &profile->filter);
        verdict->value = round(verdict->value / fmax(verdict->requests, 1));
        verdict->error /= fmax(verdict->requests, 1);
    }
    verdict->is_over = verdict->value > limit->most;
    verdict->is_close = fabs(verdict->value - limit->most) < verdict->error;
}

static const char *find_gap(const reading *read, const sl_limit *limit)
{
    const sl_filter *filter = &read->check->profile.filter;
    const char *label = limit->names[SL_SCOPE_LABEL] ? limit->names[SL_SCOPE_LABEL] : filter->label;
    if (read->gap_in_stacks &&
        (label || limit->names[SL_SCOPE_METHOD] || limit->names[SL_SCOPE_CLASS] ||
         filter->class_name || filter->thread || filter->match))
        return read->gap_in_stacks;
    if (label && *label != '(' &&
        sl_vocabulary_has(&read->check->known, SL_SCOPE_LABEL, "(other labels)"))
        return "there were too many labels to tell them all apart";
    if (is_of_blocks(limit))
        return label || limit->names[SL_SCOPE_METHOD] ? read->gap_in_blocks : NULL;
    return is_of_objects(limit) ? read->gap_in_objects : read->gap_in_collections;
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
        return SL_FAIL(
            "%s, line %zu: the %s \"%s\" is not in the recording; %s%s%sif it may be absent, "
            "begin the line with \"optional\"",
            check->budget_name, limit->line, sl_scope_names[scope], name,
            nearest ? "did you mean \"" : "", nearest ? nearest : "", nearest ? "\"? Or " : "");
    }
    return true;
}

/* What is to be said of its file, or NULL. The last piece knows all that is alive. */
static const char *find_lack(const sl_process *process, const sl_limit *limit)
{
    bool is_live = sl_figure_measure(limit->figure)->timing == SL_TIMING_LEVEL;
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
    const char *lack = is_of_objects(limit)  ? read->lack_of_objects
                       : is_of_blocks(limit) ? read->lack_of_blocks
                                             : NULL;
    if (limit->figure == SL_FIGURE_CPU && check->profile.requests.lacks_cpu)
        lack = "requests took turns on one native thread, so their CPU time is not known";
    if (lack)
        return SL_FAIL("%s, line %zu can't be answered: %s", check->budget_name, limit->line, lack);
    const char *gap = find_gap(read, limit);
    const char *file = "";
    for (size_t i = 0; !gap && i < check->profile.processes.count; i++) {
        const sl_process *process = sl_profile_process(&check->profile, i);
        gap = find_lack(process, limit);
        file = process->file;
    }
    if (!gap || check->allows_incomplete)
        return true;
    return SL_FAIL(
        "%s, line %zu can't be answered: %s%s%s; --allow-incomplete judges what is there",
        check->budget_name, limit->line, file, *file ? " " : "", gap);
}

/* A filter with a misspelt name would keep nothing, and every limit would pass. */
static bool has_filter_names(const sl_budget_check *check)
{
    const sl_filter *filter = &check->profile.filter;
    SL_FOR_EACH (const sl_verdict, verdict, &check->verdicts) {
        if (!sl_filter_suits(filter, sl_figure_measure(verdict->limit->figure)))
            return false;
    }
    bool has_figures = false;
    for (size_t i = 0; i < SL_MEASURES; i++)
        has_figures |= check->profile.totals[i].amount.count != 0;
    if (has_figures || !(filter->class_name || filter->thread || filter->label || filter->match))
        return true;
    char *kept = sl_filter_describe(filter);
    sl_say("the recordings have nothing of %s, so no limit can be answered", kept);
    free(kept);
    return false;
}

static bool has_requests(const sl_budget_check *check, const sl_verdict *verdict)
{
    const sl_limit *limit = verdict->limit;
    bool needs_some = limit->is_per_request || limit->figure == SL_FIGURE_CPU;
    const sl_profile *profile = &check->profile;
    if (!needs_some || verdict->is_absent ||
        sl_requests_count(&profile->requests, &profile->symbols->texts,
                          limit->names[SL_SCOPE_LABEL], &profile->filter) > 0)
        return true;
    return SL_FAIL("%s, line %zu can't be answered: no request under %s is known to have ended",
                   check->budget_name, limit->line, limit->names[SL_SCOPE_LABEL]);
}

static bool judge(const reading *read)
{
    sl_budget_check *check = read->check;
    sl_verdict *verdicts = check->verdicts.items;
    if (!has_filter_names(check))
        return false;
    for (size_t i = 0; i < check->verdicts.count; i++) {
        if (!can_answer(read, verdicts[i].limit))
            return false;
    }
    bool are_known = true;
    for (size_t i = 0; i < check->verdicts.count; i++) {
        are_known &= has_names(check, &verdicts[i]) && has_requests(check, &verdicts[i]);
        measure(&verdicts[i], &check->profile, sl_profile_ranking(&check->profile, i));
        check->failures += verdicts[i].is_over;
    }
    return are_known;
}

static void ask(sl_budget_check *check, const sl_limit *limit)
{
    sl_query query = {sl_figure_measure(limit->figure), SL_KEY_SITE, check->to_app,
                      .order = sl_budget_figures[limit->figure].quantity,
                      .scope = {.class_name = limit->names[SL_SCOPE_CLASS],
                                .label = limit->names[SL_SCOPE_LABEL],
                                .method = limit->names[SL_SCOPE_METHOD]}};
    query = sl_query_with_match(query, &check->profile.filter);
    query.key = limit->figure == SL_FIGURE_CPU ? SL_KEY_LABEL : query.key;
    sl_profile_ask(&check->profile, query);
    check->profile.wants_requests |= limit->is_per_request || limit->figure == SL_FIGURE_CPU;
    sl_append(&check->verdicts,
              &(sl_verdict){.limit = limit,
                            .pauses = SL_VECTOR_OF(double),
                            .long_pauses = sl_ranking_new(query, &check->profile.symbols->stacks)});
    if (is_of_objects(limit))
        check->lead = &sl_measures[SL_MEASURE_ALLOCATED];
    else if (is_of_blocks(limit) && check->lead == &sl_measures[SL_MEASURE_GC])
        check->lead = &sl_measures[SL_MEASURE_NATIVE];
}

bool sl_budget_check_run(sl_budget_check *check, const sl_budget *budget, char *const *paths,
                         size_t count)
{
    sl_profile *profile = &check->profile;
    *profile = sl_profile_new(check->filter);
    check->lead = &sl_measures[SL_MEASURE_GC];
    check->known = sl_vocabulary_new();
    check->verdicts = SL_VECTOR_OF(sl_verdict);
    SL_FOR_EACH (const sl_limit, limit, &budget->limits)
        ask(check, limit);
    /* Nothing may be alive of a class, and then what was allocated says whether it is known. */
    profile->measures |= sl_measure_bit(check->lead);
    reading read = {.check = check};
    sl_append(&profile->observers, &(sl_observer){add_recording, &read});
    bool is_read = sl_profile_read(profile, paths, count, false);
    sl_profile_finish(profile);
    sl_profile_warn(profile, check->lead, profile->measures);
    bool is_answered = is_read && judge(&read);
    free(read.lack_of_objects);
    free(read.lack_of_blocks);
    free(read.gap_in_objects);
    free(read.gap_in_blocks);
    free(read.gap_in_collections);
    free(read.gap_in_stacks);
    return is_answered;
}

void sl_budget_check_free(sl_budget_check *check)
{
    SL_FOR_EACH (sl_verdict, verdict, &check->verdicts) {
        sl_ranking_free(&verdict->long_pauses);
        sl_vector_free(&verdict->pauses);
    }
    sl_vector_free(&check->verdicts);
    sl_vocabulary_free(&check->known);
    sl_profile_free(&check->profile);
}
