#include "export/export.h"

#include "analysis/warnings.h"
#include "heap_graph/heap_file.h"
#include "util/errors.h"

enum {
    SLACK_PERIODS = 5,
    SPANS_MAX = 50000, /* of requests, in all processes */
    HEAP_MEASURES = 1U << SL_MEASURE_ALLOCATED | 1U << SL_MEASURE_LIVE,
    NATIVE_MEASURES = 1U << SL_MEASURE_NATIVE | 1U << SL_MEASURE_NATIVE_GROWTH |
                      1U << SL_MEASURE_NATIVE_ALLOCATED,
    USUAL_MEASURES = HEAP_MEASURES | 1U << SL_MEASURE_GC | 1U << SL_MEASURE_TIME,
};

/* ---- Recordings ---- */

static void reduce_cell(void *context, sl_cell *cell)
{
    sl_export *export = context;
    bool has_tags = export->options.format->has_tags;
    bool has_label = has_tags && strcmp(sl_export_text(export, cell->label), SL_NO_LABEL) != 0;
    *cell =
        (sl_cell){.stack = sl_stack_copy_add(&export->stacks, cell->stack),
                  .class_name = has_tags ? cell->class_name : 0,
                  .thread = export->options.format->detail > SL_DETAIL_METHOD ? cell->thread : 0,
                  .label = has_label ? cell->label : 0};
}

/* A sample ends at its time. But CPU time is a little less than the time between two samples, and a
 * gap after each would cut every call into shreds. So a slice may come `slack_ns` early. */
static void add_slice(sl_vector *slices, const sl_sample *sample, uint32_t stack, uint64_t slack_ns)
{
    sl_slice *last = slices->count ? sl_vector_at(slices, slices->count - 1) : NULL;
    uint64_t start_ns = sample->time_ns - sl_lesser_of(sample->weight_ns, sample->time_ns);
    if (last && start_ns <= last->end_ns + slack_ns)
        start_ns = last->end_ns;
    sl_slice slice = {stack, sample->state, start_ns, start_ns + sample->weight_ns};
    if (last && last->end_ns == start_ns && last->stack == stack && last->state == slice.state)
        last->end_ns = slice.end_ns;
    else if (sample->weight_ns > 0)
        sl_append(slices, &slice);
}

static bool add_recording(void *context, sl_aggregation *aggregation)
{
    sl_export *export = context;
    const sl_export_format *format = export->options.format;
    sl_process *process = sl_vector_at(&export->profile.processes, aggregation->process);
    uint32_t hz = aggregation->reader.recording->time.hz;
    if (format->is_by_process) {
        sl_packed_costs costs = sl_costs_pack(&aggregation->table, reduce_cell, export);
        sl_append(&export->process_costs, &costs);
    } else if (format->columns != SL_COLUMNS_NONE) {
        sl_cost_table_merge(&export->costs, &aggregation->table, reduce_cell, export);
    }
    while (export->slices.count <= aggregation->symbols->threads.count)
        sl_append(&export->slices, &SL_VECTOR_OF(sl_slice));
    SL_FOR_EACH (const sl_sample, sample, &process->timeline.samples)
        add_slice(sl_vector_at(&export->slices, sample->thread), sample,
                  sl_stack_copy_add(&export->stacks, sample->stack),
                  hz ? SLACK_PERIODS * SL_SECOND_NS / hz : 0);
    sl_vector_free(&process->timeline.samples);
    sl_timeline_keep_requests(
        &process->timeline,
        sl_greater_of(SPANS_MAX / sl_greater_of(export->profile.expected.count, 1), 1));
    return !format->add || format->add(export, aggregation);
}

sl_cost_table sl_export_process_costs(const sl_export *export, size_t process)
{
    sl_cost_table costs = sl_cost_table_new(SL_ONE_PERIOD);
    sl_costs_unpack(&costs, sl_vector_at(&export->process_costs, process), NULL, NULL);
    return costs;
}

/* ---- Columns ---- */

static bool can_show(const sl_export_options *options, const sl_measure *measure)
{
    unsigned only = options->format->only_measures;
    return (!only || only & sl_measure_bit(measure)) &&
           sl_filter_applies_to(&options->filter, measure);
}

/* Before any file is read, these are all that the export may come to show. */
static unsigned possible_measures(const sl_export_options *options)
{
    unsigned wanted = options->column.measure ? sl_measure_bit(options->column.measure) : 0;
    if (!wanted || wanted & HEAP_MEASURES)
        wanted = wanted ? HEAP_MEASURES : USUAL_MEASURES | options->more_measures;
    else if (wanted & NATIVE_MEASURES)
        wanted = NATIVE_MEASURES;
    SL_FOR_EACH_MEASURE (measure)
        wanted &= can_show(options, measure) ? ~0U : ~sl_measure_bit(measure);
    return wanted;
}

/* Time is recorded only on request, so it comes first, unless --sort speaks of objects. */
static const sl_measure *default_measure(const sl_export *export, unsigned recorded)
{
    bool has_time = recorded & 1U << SL_MEASURE_TIME;
    if (recorded & HEAP_MEASURES && (export->options.has_quantity || !has_time))
        return &sl_measures[SL_MEASURE_ALLOCATED];
    if (has_time)
        return &sl_measures[SL_MEASURE_TIME];
    return &sl_measures[recorded ? SL_MEASURE_GC : SL_MEASURE_ALLOCATED];
}

static bool choose_columns(sl_export *export)
{
    const sl_export_options *options = &export->options;
    unsigned recorded = 0;
    SL_FOR_EACH_MEASURE (measure)
        recorded |= sl_profile_has(&export->profile, measure) ? sl_measure_bit(measure) : 0;
    recorded &= export->profile.measures;
    if (!export->column.measure)
        export->column.measure = default_measure(export, recorded);
    const sl_measure *chosen = export->column.measure;
    if (!(recorded & sl_measure_bit(chosen)))
        return SL_FAIL("--view %s needs a recording made with %s", chosen->view,
                       sl_measure_options(chosen));
    bool is_asked = options->column.measure || options->has_quantity;
    bool has_many = options->format->columns == SL_COLUMNS_MANY ||
                    (options->format->columns == SL_COLUMNS_MANY_BY_DEFAULT && !is_asked);
    export->measures = sl_measure_bit(chosen) | (has_many ? recorded & ~(1U << SL_MEASURE_GC) : 0);
    return true;
}

static int compare_sums(const void *left, const void *right)
{
    sl_stack_sum_key one = ((const sl_stack_sum *)left)->key;
    sl_stack_sum_key other = ((const sl_stack_sum *)right)->key;
    int order = sl_descending(other.thread, one.thread);
    return order ? order : sl_descending(other.stack, one.stack);
}

sl_vector sl_export_sums(const sl_export *export, sl_column column, bool splits_by_thread,
                         double *lost)
{
    sl_table all = SL_TABLE_OF(sl_stack_sum, sl_stack_sum_key);
    SL_FOR_EACH (const sl_cost_row, row, sl_cost_table_rows(&export->costs, column.measure)) {
        const sl_cell *cell = sl_cost_table_cell(&export->costs, row->key.cell);
        sl_stack_sum *sum =
            sl_entry(&all, &(sl_stack_sum_key){splits_by_thread ? cell->thread : 0, cell->stack});
        sum->value += sl_amount_of(row->sum.amount, column.quantity);
    }
    sl_vector sums = SL_VECTOR_OF(sl_stack_sum);
    SL_FOR_EACH (const sl_stack_sum, sum, &all.entries) {
        if (sum->value > 0)
            sl_append(&sums, sum);
        else if (lost)
            *lost -= sum->value;
    }
    sl_table_free(&all);
    sl_vector_sort(&sums, compare_sums);
    return sums;
}

static size_t depth_of(const sl_export *export, const sl_cost_table *costs)
{
    size_t deepest = 0;
    SL_FOR_EACH_MEASURE (measure) {
        if (!(export->measures & sl_measure_bit(measure)))
            continue;
        SL_FOR_EACH (const sl_cost_row, row, sl_cost_table_rows(costs, measure)) {
            const sl_cell *cell = sl_cost_table_cell(costs, row->key.cell);
            size_t depth = sl_stack_table_depth(&export->stacks.table, cell->stack);
            deepest = sl_greater_of(deepest, depth + (cell->class_name != 0));
        }
    }
    return deepest;
}

size_t sl_export_depth(const sl_export *export)
{
    size_t deepest = depth_of(export, &export->costs);
    for (size_t i = 0; i < export->process_costs.count; i++) {
        sl_cost_table costs = sl_export_process_costs(export, i);
        deepest = sl_greater_of(deepest, depth_of(export, &costs));
        sl_cost_table_free(&costs);
    }
    return deepest;
}

/* ---- Notes ---- */

static void add_notes(sl_export *export)
{
    const sl_export_format *format = export->options.format;
    const sl_measure *lead = &sl_measures[__builtin_ctz(export->measures)];
    sl_profile_warn(&export->profile, lead, export->measures);
    sl_append_copies(&export->notes, &export->profile.warnings);
    bool has_curves = format->timeline_parts & SL_TIMELINE_CURVES;
    if (lead->subject->mode == SL_MODE_NATIVE)
        sl_append_format(&export->notes, "blocks and bytes are estimates, from a sample");
    else if (sl_profile_has_errors(&export->profile,
                                   has_curves ? &sl_measures[SL_MEASURE_LIVE] : lead))
        sl_append_format(&export->notes, "objects and bytes are estimates, from a sample");
    double requests = 0;
    double spans = 0;
    SL_FOR_EACH (const sl_process, process, &export->profile.processes) {
        requests += process->timeline.request_count;
        spans += (double)process->timeline.requests.count;
    }
    if (spans < requests)
        sl_append_format(&export->notes, "%s of the %s have a span, mostly the slowest",
                         sl_format_count(spans).text, sl_format_counted(requests, "request").text);
    double lost = 0;
    if (format->columns != SL_COLUMNS_NONE && !format->has_signs) {
        sl_vector sums = sl_export_sums(export, export->column, has_curves, &lost);
        sl_vector_free(&sums);
    }
    if (lost > 0)
        sl_append_format(&export->notes,
                         "this format can't show stacks that shrank, so "
                         "its total is %.0f too high; pprof can",
                         lost);
    if (format->depth_max && sl_export_depth(export) > format->depth_max)
        sl_append_format(&export->notes, "stacks deeper than %zu frames have their middle left out",
                         format->depth_max);
}

static bool read_recordings(sl_export *export, char *const *paths, size_t count)
{
    sl_profile *profile = &export->profile;
    profile->filter.match_key = SL_KEY_STACK;
    profile->measures = possible_measures(&export->options);
    profile->timeline_parts = export->options.format->timeline_parts;
    if (!(profile->measures & 1U << SL_MEASURE_TIME))
        profile->timeline_parts &= ~(unsigned)SL_TIMELINE_SAMPLES;
    profile->is_part_of_whole = export->options.is_part_of_whole;
    sl_append(&profile->observers, &(sl_observer){add_recording, export});
    if (!profile->measures)
        return SL_FAIL("--class picks objects, and --format %s has none",
                       export->options.format->name);
    if (!sl_profile_read(profile, paths, count, false) || !choose_columns(export))
        return false;
    sl_profile_finish(profile);
    add_notes(export);
    return true;
}

/* ---- One heap ---- */

static bool read_graph(sl_export *export, char *const *paths, size_t count)
{
    sl_heap_source source = {paths, count, export->options.snapshot, export->options.filter};
    sl_heap_file file;
    bool is_read =
        sl_heap_file_open(&file, &source) &&
        sl_heap_file_read(&file, file.number, (sl_grouping){.key = SL_KEY_SITE}, &export->graph);
    sl_heap_file_close(&file);
    sl_append_copies(&export->notes, &export->graph.warnings);
    return is_read;
}

bool sl_export_read(sl_export *export, sl_export_options options, char *const *paths, size_t count)
{
    const sl_export_format *format = options.format;
    const sl_measure *measure = options.column.measure;
    *export = (sl_export){.options = options,
                          .column = options.column,
                          .notes = SL_VECTOR_OF(char *),
                          .profile = sl_profile_new(&options.filter),
                          .costs = sl_cost_table_new(SL_ONE_PERIOD),
                          .process_costs = SL_VECTOR_OF(sl_packed_costs),
                          .slices = SL_VECTOR_OF(sl_vector),
                          .graph = sl_graph_new()};
    export->stacks = sl_stack_copy_new(&export->profile.symbols->stacks, format->detail);
    sl_draft_open(&export->draft);
    if (format->lack)
        return SL_FAIL("--format %s needs %s, then install Slotlight again", format->name,
                       format->lack);
    if (measure && !sl_filter_suits(&options.filter, measure))
        return false;
    if (measure && !can_show(&options, measure))
        return SL_FAIL("--format %s has no --view %s; try --format pprof", format->name,
                       measure->view);
    return (format->has_graph ? read_graph : read_recordings)(export, paths, count);
}

void sl_export_free(sl_export *export)
{
    free(sl_draft_close(&export->draft));
    free(export->header);
    sl_graph_free(&export->graph);
    SL_FOR_EACH (sl_vector, slices, &export->slices)
        sl_vector_free(slices);
    sl_vector_free(&export->slices);
    sl_cost_table_free(&export->costs);
    SL_FOR_EACH (sl_packed_costs, costs, &export->process_costs)
        sl_packed_costs_free(costs);
    sl_vector_free(&export->process_costs);
    sl_stack_copy_free(&export->stacks);
    sl_profile_free(&export->profile);
    sl_free_texts(&export->notes);
}

/* ---- The clock ---- */

/* A file can be cut off before it says when it began. */
uint64_t sl_export_start_ns(const sl_export *export)
{
    uint64_t first_ns = 0;
    SL_FOR_EACH (const sl_process, process, &export->profile.processes) {
        if (process->start_unix_ns && (!first_ns || process->start_unix_ns < first_ns))
            first_ns = process->start_unix_ns;
    }
    return first_ns;
}

uint64_t sl_export_duration_ns(const sl_export *export)
{
    return export->profile.span.to_ns - export->profile.span.from_ns;
}

uint64_t sl_export_offset_ns(const sl_export *export, const sl_process *process)
{
    return process->offset_ns - export->profile.span.from_ns;
}
