#include "analysis/profile.h"

#include <math.h>

#include "analysis/cycle_error.h"
#include "analysis/leak_search.h"
#include "analysis/titles.h"
#include "reader/input_set.h"
#include "util/errors.h"
#include "util/task.h"

enum {
    READ_AHEAD_BYTES_MAX = 16000000,
};

sl_profile sl_profile_new(const sl_filter *filter)
{
    return (sl_profile){.filter = filter ? *filter : (sl_filter){0},
                        .rankings = SL_VECTOR_OF(sl_ranking),
                        .observers = SL_VECTOR_OF(sl_observer),
                        .expected = SL_VECTOR_OF(sl_identity),
                        .span = {UINT64_MAX, 0},
                        .symbols = sl_symbols_new(),
                        .processes = SL_VECTOR_OF(sl_process),
                        .thread_times = SL_VECTOR_OF(sl_figures),
                        .gc = sl_gc_profile_new(),
                        .nursery = {.spells = SL_VECTOR_OF(sl_process_spell)},
                        .heap = sl_heap_profile_new(),
                        .requests = sl_request_profile_new(),
                        .warnings = SL_VECTOR_OF(char *)};
}

void sl_profile_free(sl_profile *profile)
{
    SL_FOR_EACH (sl_ranking, ranking, &profile->rankings)
        sl_ranking_free(ranking);
    SL_FOR_EACH (sl_process, process, &profile->processes)
        sl_process_free(process);
    sl_vector_free(&profile->rankings);
    sl_vector_free(&profile->observers);
    sl_vector_free(&profile->expected);
    sl_symbols_free(profile->symbols);
    sl_vector_free(&profile->processes);
    sl_vector_free(&profile->thread_times);
    sl_gc_profile_free(&profile->gc);
    sl_vector_free(&profile->nursery.spells);
    sl_heap_profile_free(&profile->heap);
    sl_request_profile_free(&profile->requests);
    sl_free_texts(&profile->warnings);
}

size_t sl_profile_ask(sl_profile *profile, sl_query query)
{
    sl_ranking ranking = sl_ranking_new(query, &profile->symbols->stacks);
    sl_append(&profile->rankings, &ranking);
    profile->measures |= sl_measure_bit(query.measure);
    return profile->rankings.count - 1;
}

/* ---- A process among the others ---- */

static bool is_replaced(const sl_profile *profile, const sl_recording *recording)
{
    sl_identity own = sl_recording_identity(recording);
    SL_FOR_EACH (const sl_identity, other, &profile->expected) {
        bool is_after_exec =
            recording->ending == SL_ENDING_ABRUPT && other->start_unix_ns > own.start_unix_ns;
        bool is_later_piece = other->start_unix_ns == own.start_unix_ns &&
                              other->piece > recording->piece.last_number;
        if (other->pid == own.pid && other->run == own.run && (is_after_exec || is_later_piece))
            return true;
    }
    return false;
}

static sl_process *find_twin(const sl_profile *profile, const sl_recording *recording)
{
    SL_FOR_EACH (sl_process, process, &profile->processes) {
        if (recording->pid && process->pid == recording->pid && process->run == recording->run &&
            process->start_unix_ns == recording->start_unix_ns)
            return process;
    }
    return NULL;
}

static bool has_label(const sl_recording *recording, const char *pairs)
{
    SL_FOR_EACH (const sl_stack_node, stack, &recording->stacks) {
        if (sl_label_has_pairs(stack->label ? sl_name_at(recording, stack->label) : SL_NO_LABEL,
                               pairs))
            return true;
    }
    return false;
}

static sl_process *add_process(sl_profile *profile, const sl_recording *recording, const char *file)
{
    bool is_new_run = true;
    SL_FOR_EACH (const sl_process, earlier, &profile->processes)
        is_new_run &= earlier->run != recording->run;
    profile->runs += is_new_run;
    sl_process process = sl_process_describe(recording, file);
    sl_titles_read(&process, recording);
    process.is_replaced = is_replaced(profile, recording);
    process.offset_ns = sl_run_offset_ns(&profile->expected, recording);
    uint64_t end_ns = sl_process_end_ns(&process);
    process.has_exited = end_ns < profile->level_ns && process.ending != SL_ENDING_RUNNING;
    profile->span = (sl_range){sl_lesser_of(profile->span.from_ns, process.offset_ns),
                               sl_greater_of(profile->span.to_ns, end_ns)};
    profile->longest_odds = fmax(profile->longest_odds, recording->interval);
    SL_FOR_EACH (const sl_origin_weight, weight, &recording->weights)
        profile->longest_odds = fmax(profile->longest_odds, weight->odds);
    profile->native_interval_bytes =
        fmax(profile->native_interval_bytes, recording->native.interval_bytes);
    profile->has_time_mode[recording->time.mode] = true;
    if (recording->time.mode != SL_TIME_OFF)
        profile->hz = recording->time.hz;
    profile->has_label |= profile->filter.label && has_label(recording, profile->filter.label);
    return sl_append(&profile->processes, &process);
}

sl_range sl_profile_covered(const sl_profile *profile)
{
    sl_range range = profile->filter.has_range ? profile->filter.range : SL_ALL_TIME;
    uint64_t to_ns = sl_lesser_of(profile->span.to_ns, range.to_ns);
    return (sl_range){sl_lesser_of(sl_greater_of(profile->span.from_ns, range.from_ns), to_ns),
                      to_ns};
}

/* Periods only ever get longer, so an observer can merge each table with those before it. */
static uint64_t choose_period(sl_profile *profile)
{
    if (!profile->periods_max)
        return SL_ONE_PERIOD;
    sl_range time = sl_profile_covered(profile);
    while (!profile->period_ns ||
           (time.to_ns - time.from_ns) / profile->period_ns >= profile->periods_max ||
           time.to_ns / profile->period_ns >= INT32_MAX)
        profile->period_ns = sl_next_period_ns(profile->period_ns);
    return profile->period_ns;
}

/* ---- Costs ---- */

static void add_totals(sl_profile *profile, const sl_cost_table *costs, const sl_measure *measure)
{
    SL_FOR_EACH (const sl_cost_row, row, sl_cost_table_rows(costs, measure)) {
        const sl_cell *cell = sl_cost_table_cell(costs, row->key.cell);
        sl_figures figures = sl_figures_of(cell, &row->sum);
        sl_figures_add(&profile->totals[sl_measure_index(measure)], &figures);
        if (measure == &sl_measures[SL_MEASURE_TIME])
            sl_figures_add(sl_reach(&profile->thread_times, cell->thread), &figures);
    }
}

static void add_requests(sl_profile *profile, const sl_process *process,
                         sl_aggregation *aggregation)
{
    unsigned known = 0;
    SL_FOR_EACH_MEASURE (measure) {
        if (sl_process_has(process, measure) && sl_profile_counts(profile, process, measure))
            known |= sl_measure_bit(measure);
    }
    sl_request_profile_add(&profile->requests, aggregation, known & profile->measures);
}

static void add_costs(sl_profile *profile, const sl_process *process, sl_aggregation *aggregation)
{
    SL_FOR_EACH_MEASURE (measure) {
        bool counts = sl_profile_counts(profile, process, measure);
        /* With periods, a level that is gone by the end can still be asked of an earlier time. */
        if (profile->measures & sl_measure_bit(measure) && (counts || profile->periods_max))
            sl_aggregation_add(aggregation, measure);
        if (counts)
            add_totals(profile, &aggregation->table, measure);
    }
    SL_FOR_EACH (sl_ranking, ranking, &profile->rankings) {
        if (!sl_profile_counts(profile, process, ranking->query.measure))
            continue;
        uint32_t *rows = sl_ranking_add(ranking, &aggregation->table);
        sl_cycle_error_add(ranking, aggregation, rows);
        free(rows);
    }
}

/* When a parent forked its first worker, or else 0. A child at its end is no worker. */
static uint64_t find_first_fork(const sl_profile *profile, const sl_process *process)
{
    uint64_t first_ns = UINT64_MAX;
    SL_FOR_EACH (const sl_identity, other, &profile->expected) {
        if (other->run == process->run && other->parent_pid == process->pid &&
            other->start_unix_ns > process->start_unix_ns)
            first_ns = sl_lesser_of(first_ns, other->start_unix_ns - process->start_unix_ns);
    }
    return first_ns < process->wall_ns / 4 * 3 ? first_ns : 0;
}

static void find_leaks(const sl_profile *profile, sl_process *process, sl_aggregation *aggregation,
                       sl_leaks *leaks)
{
    const sl_recording *recording = aggregation->reader.recording;
    sl_stack_table *stacks = &profile->symbols->stacks;
    *leaks = sl_search_for_leaks(recording, stacks, aggregation->stacks,
                                 find_first_fork(profile, process));
    aggregation->leaks = leaks;
    aggregation->reader.block_growth = &leaks->block_growth;
    aggregation->reader.growth = leaks->growth;
    process->work_ns = leaks->clock.work_ns;
    process->loading_ns = leaks->clock.loading_ns;
    process->kept_bytes = leaks->survivors.kept_bytes;
    process->is_too_short = leaks->is_too_short;
    process->is_short = leaks->is_short;
}

static void note_resident(sl_process *process, const sl_aggregation *aggregation)
{
    sl_vector readings = sl_resident_read(aggregation->reader.recording, false);
    SL_FOR_EACH (const sl_point, reading, &readings) {
        if (reading->time_ns >= aggregation->range.to_ns)
            break;
        process->resident_bytes = reading->value;
        process->most_resident_bytes = reading->time_ns < aggregation->range.from_ns
                                           ? reading->value
                                           : fmax(process->most_resident_bytes, reading->value);
    }
    sl_vector_free(&readings);
}

bool sl_profile_add(sl_profile *profile, const sl_recording *recording, const char *file)
{
    sl_process *twin = find_twin(profile, recording);
    if (twin)
        sl_append_text(&twin->warnings,
                       sl_format("its recording was given twice; only %s is counted", twin->file));
    if (twin || !sl_filter_keeps_process(&profile->filter, recording->pid))
        return true;
    sl_process *process = add_process(profile, recording, file);
    sl_aggregation aggregation = {
        .reader = {recording, .peak = process->peak, process->is_replaced},
        .symbols = profile->symbols,
        .filter = &profile->filter,
        .process = (uint32_t)profile->processes.count - 1,
        .offset_ns = process->offset_ns,
        .table = sl_cost_table_new(choose_period(profile))};
    sl_aggregation_begin(&aggregation);
    sl_leaks leaks = {0};
    if (profile->measures & sl_measure_bit(&sl_measures[SL_MEASURE_GROWTH]))
        find_leaks(profile, process, &aggregation, &leaks);
    add_costs(profile, process, &aggregation);
    if (profile->wants_requests)
        add_requests(profile, process, &aggregation);
    note_resident(process, &aggregation);
    sl_family_note_process(process, recording, aggregation.range.to_ns);
    process->longest_spread_ns = aggregation.longest_spread_ns;
    process->longest_cut_ns = aggregation.longest_cut_ns;
    process->timeline =
        sl_timeline_read(&aggregation, profile->timeline_parts | SL_TIMELINE_COLLECTIONS);
    sl_reach(&profile->thread_times, profile->symbols->threads.count);
    sl_gc_profile_add(&profile->gc, &aggregation, &process->timeline);
    sl_nursery_profile_add(&profile->nursery, &aggregation);
    if (profile->wants_resident_parts)
        process->resident = sl_resident_history_of(recording, aggregation.range);
    if (profile->wants_heap)
        sl_heap_profile_add(&profile->heap, recording, aggregation.range);
    bool is_fine = true;
    SL_FOR_EACH (const sl_observer, observer, &profile->observers)
        is_fine = is_fine && observer->see(observer->context, &aggregation);
    if (!(profile->timeline_parts & SL_TIMELINE_COLLECTIONS))
        sl_timeline_free_collections(&process->timeline);
    sl_aggregation_free(&aggregation);
    sl_leaks_free(&leaks);
    return is_fine;
}

/* ---- Files ---- */

/* A range that goes past the run's end stops there, so levels are taken where processes are left.
 */
static bool fit_range(sl_profile *profile, sl_input_set *inputs)
{
    sl_range *range = &profile->filter.range;
    uint64_t end_ns = sl_input_set_end_ns(inputs, &profile->expected, range->to_ns);
    profile->level_ns = sl_lesser_of(range->to_ns, end_ns);
    if (range->to_ns >= end_ns)
        range->to_ns = UINT64_MAX;
    /* If nothing could be looked at, the reading will say why. */
    if (range->from_ns <= end_ns || end_ns == 0)
        return true;
    return SL_FAIL("--from %s is after the end of the run, which is at %s",
                   sl_format_duration((double)range->from_ns).text,
                   sl_format_duration((double)end_ns).text);
}

typedef struct {
    sl_input_set *inputs;
    sl_loaded_recording input;
} loading;

static void load_next(void *context)
{
    loading *next = context;
    sl_input_set_load_next(next->inputs, &next->input);
    sl_recording_cache_events(&next->input.recording);
}

/* Another core reads each recording while the one before it is added, unless that one is big. */
static bool add_all(sl_profile *profile, sl_input_set *inputs, bool is_lenient)
{
    bool are_added = true;
    bool is_loaded = false;
    loading next = {.inputs = inputs};
    for (size_t done = 0;
         (is_loaded || sl_input_set_has_more(inputs)) && (are_added || is_lenient);) {
        sl_progress_show("Reading", done, inputs->files.count > 1 ? inputs->files.count : 0);
        if (!is_loaded)
            load_next(&next);
        sl_loaded_recording input = next.input;
        done = inputs->next;
        bool is_good = sl_loaded_recording_check(&input);
        is_loaded = is_good && sl_input_set_has_more(inputs) &&
                    input.recording.bytes.count < READ_AHEAD_BYTES_MAX;
        sl_task task = {0};
        if (is_loaded)
            sl_task_start(&task, load_next, &next);
        are_added &= is_good && sl_profile_add(profile, &input.recording, input.path);
        sl_recording_free(&input.recording);
        sl_task_wait(&task);
    }
    if (is_loaded)
        sl_recording_free(&next.input.recording);
    sl_progress_clear();
    return are_added;
}

bool sl_profile_read(sl_profile *profile, char *const *paths, size_t count, bool is_lenient)
{
    sl_input_set inputs = sl_input_set_new(paths, count);
    SL_FOR_EACH (const sl_input_file, file, &inputs.files)
        sl_append(&profile->expected, &file->identity);
    bool are_read = !profile->filter.has_range || fit_range(profile, &inputs);
    if (are_read || is_lenient)
        are_read &= add_all(profile, &inputs, is_lenient);
    sl_input_set_free(&inputs);
    if (!are_read || profile->processes.count > 0 || profile->filter.pid_count == 0)
        return are_read;
    return SL_FAIL("--pid %u is in none of these recordings", (unsigned)profile->filter.pids[0]);
}

void sl_profile_finish(sl_profile *profile)
{
    SL_FOR_EACH (sl_ranking, ranking, &profile->rankings)
        sl_ranking_finish(ranking);
    sl_titles_assign_roles(&profile->processes);
    profile->family = sl_family_find(
        &profile->processes, profile->filter.has_range ? profile->filter.range : SL_ALL_TIME);
    sl_gc_profile_finish(&profile->gc);
    sl_nursery_profile_finish(&profile->nursery);
    sl_heap_profile_finish(&profile->heap);
}

/* ---- Questions ---- */

bool sl_profile_has(const sl_profile *profile, const sl_measure *measure)
{
    SL_FOR_EACH (const sl_process, process, &profile->processes) {
        if (sl_process_has(process, measure))
            return true;
    }
    return false;
}

bool sl_profile_samples_objects(const sl_profile *profile)
{
    SL_FOR_EACH (const sl_process, process, &profile->processes) {
        if (process->interval > 1)
            return true;
    }
    return false;
}

bool sl_profile_times_objects(const sl_profile *profile)
{
    SL_FOR_EACH (const sl_process, process, &profile->processes) {
        if (process->interval > 0 && process->time_mode != SL_TIME_OFF)
            return true;
    }
    return false;
}

bool sl_profile_has_errors(const sl_profile *profile, const sl_measure *measure)
{
    sl_mode mode = measure->subject->mode;
    if (mode == SL_MODE_NATIVE)
        return sl_profile_has(profile, measure);
    return profile->totals[sl_measure_index(measure)].variance.size > 0 ||
           (mode == SL_MODE_ALLOC && sl_profile_samples_objects(profile));
}

bool sl_profile_is_estimated(const sl_profile *profile, const sl_measure *measure)
{
    return measure->subject->has_totals || sl_profile_has_errors(profile, measure);
}

bool sl_profile_counts(const sl_profile *profile, const sl_process *process,
                       const sl_measure *measure)
{
    return measure->timing != SL_TIMING_LEVEL ||
           !(profile->filter.has_range ? process->has_exited : process->is_replaced);
}

const char *sl_profile_time_mode(const sl_profile *profile)
{
    if (profile->has_time_mode[SL_TIME_CPU])
        return profile->has_time_mode[SL_TIME_WALL] ? "cpu and wall" : "cpu";
    return profile->has_time_mode[SL_TIME_WALL] ? "wall" : "off";
}
