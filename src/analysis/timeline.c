#include "analysis/timeline.h"

#include "analysis/gauges.h"
#include "analysis/time_costs.h"

enum {
    NATIVE_STEPS = 500,
    REQUESTS_MAX = 25000,
    REQUEST_LANES_MAX = 256,
};

static bool is_in_range(const sl_aggregation *aggregation, uint64_t time_ns)
{
    return sl_range_has(aggregation->range,
                        sl_lesser_of(time_ns, aggregation->reader.recording->wall_ns));
}

/* ---- Curves ---- */

static void plot(const sl_aggregation *aggregation, sl_vector *curve, uint64_t time_ns,
                 double value)
{
    if (is_in_range(aggregation, time_ns))
        sl_append(curve, &(sl_point){time_ns, value});
}

static void add_to_moment(const sl_cost_reader *reader, const sl_cost *cost)
{
    sl_table *moments = reader->context;
    sl_point *last = moments->count ? sl_table_entry(moments, moments->count) : NULL;
    if (cost->amount.count > 0 && cost->time.from_ns < cost->time.to_ns &&
        (!last || last->time_ns != cost->time.to_ns)) {
        sl_intern(moments, &cost->time.from_ns);
        last = NULL;
    }
    if (!last || last->time_ns != cost->time.to_ns)
        last = sl_entry(moments, &cost->time.to_ns);
    last->value += cost->amount.size;
}

typedef struct {
    const sl_watched_cycles *cycles;
    bool is_level;
    sl_cost_reader parts;
} spreader;

static void spread_over_moments(const sl_cost_reader *reader, const sl_cost *given)
{
    const spreader *own = reader->context;
    sl_cost cost = *given;
    cost.cycle = sl_watched_cycles_number(own->cycles, given);
    sl_watched_cycles_spread(own->cycles, &cost, own->is_level, &own->parts);
}

/* Plots the running sum of a measure's sizes. */
static void plot_sum(const sl_aggregation *aggregation, sl_vector *curve, sl_measure_id measure)
{
    sl_table moments = SL_TABLE_OF(sl_point, uint64_t);
    sl_cost_reader reader = aggregation->reader;
    reader.take = spread_over_moments;
    reader.context = &(spreader){&aggregation->cycles,
                                 sl_measures[measure].timing == SL_TIMING_LEVEL,
                                 {.take = add_to_moment, .context = &moments}};
    SL_FOR_EACH (const sl_collection, collection, &reader.recording->collections)
        sl_intern(&moments, &collection->wall_ns);
    sl_measures[measure].read(&reader);
    sl_points_sort(&moments.entries);
    double sum = 0;
    SL_FOR_EACH (const sl_point, moment, &moments.entries)
        plot(aggregation, curve, moment->time_ns, sum += moment->value);
    sl_table_free(&moments);
}

static uint64_t native_step_ns(const sl_recording *recording)
{
    return recording->wall_ns / NATIVE_STEPS + 1;
}

static void add_to_step(const sl_cost_reader *reader, const sl_cost *cost)
{
    uint64_t step_ns = native_step_ns(reader->recording);
    uint64_t time_ns = sl_lesser_of(cost->time.to_ns, reader->recording->wall_ns);
    ((double *)reader->context)[time_ns / step_ns + (time_ns % step_ns > 0)] += cost->amount.size;
}

/* Blocks come and go at any moment, so they are summed in even steps. A flat stretch has its ends.
 */
static void plot_native(const sl_aggregation *aggregation, sl_vector *curve)
{
    const sl_recording *recording = aggregation->reader.recording;
    double changes[NATIVE_STEPS + 1] = {0};
    sl_measures[SL_MEASURE_NATIVE].read(
        &(sl_cost_reader){recording, .take = add_to_step, .context = changes});
    double sum = 0;
    double most = 0;
    for (size_t step = 0; step <= NATIVE_STEPS; step++) {
        uint64_t time_ns = sl_lesser_of(step * native_step_ns(recording), recording->wall_ns);
        const sl_point *points = curve->items;
        size_t count = curve->count;
        sum += changes[step];
        most = sum > most ? sum : most;
        if (is_in_range(aggregation, time_ns) && count >= 2 && points[count - 1].value == sum &&
            points[count - 2].value == sum)
            curve->count--;
        plot(aggregation, curve, time_ns, sum);
    }
    if (most == 0)
        sl_vector_free(curve);
}

static void read_curves(const sl_aggregation *aggregation, sl_vector *curves)
{
    const sl_recording *recording = aggregation->reader.recording;
    sl_vector resident = sl_resident_read(recording, false);
    SL_FOR_EACH (const sl_point, reading, &resident)
        plot(aggregation, &curves[SL_CURVE_RESIDENT], reading->time_ns, reading->value);
    sl_vector_free(&resident);
    SL_FOR_EACH (const sl_memory_note, note, &recording->memory_notes) {
        if (note->kind == SL_MEMORY_SPLIT && note->heap_bytes > 0)
            plot(aggregation, &curves[SL_CURVE_HEAP], note->wall_ns, note->heap_bytes);
    }
    plot_native(aggregation, &curves[SL_CURVE_NATIVE]);
    if (recording->interval > 0) {
        plot_sum(aggregation, &curves[SL_CURVE_LIVE], SL_MEASURE_LIVE);
        plot_sum(aggregation, &curves[SL_CURVE_ALLOCATED], SL_MEASURE_ALLOCATED);
    }
}

/* ---- Collections ---- */

static void read_pauses(sl_timed_collection *collection, const sl_recording *recording,
                        size_t index)
{
    const sl_cycle *cycle = sl_vector_at(&recording->cycles, index);
    const sl_cycle *next = index + 1 < recording->cycles.count ? cycle + 1 : NULL;
    uint64_t end_ns =
        sl_greater_of(cycle->phase_ns[SL_PHASE_MARK_END], cycle->phase_ns[SL_PHASE_SWEEP_END]);
    for (size_t i = cycle->first_pause; i < (next ? next->first_pause : recording->pauses.count);
         i++) {
        const sl_gc_pause *pause =
            sl_append(&collection->pauses, sl_vector_at(&recording->pauses, i));
        end_ns = sl_greater_of(end_ns, pause->start_ns + pause->duration_ns);
    }
    if (next && !next->is_closing)
        end_ns = sl_lesser_of(end_ns, next->phase_ns[SL_PHASE_START]);
    collection->end_ns = sl_greater_of(end_ns, cycle->phase_ns[SL_PHASE_START]);
}

static void read_gauges(sl_timed_collection *collection, sl_string_set *texts,
                        const sl_gauges *gauges)
{
    SL_FOR_EACH (const sl_gauge_state, state, &gauges->states.entries) {
        sl_gauge_reading reading = {
            sl_intern_text(texts, sl_name_at(gauges->recording, state->name)),
            state->text ? sl_intern_text(texts, state->text) : 0, state->value,
            state->value - state->at_start};
        sl_append(&collection->gauges, &reading);
    }
}

static void read_collections(sl_aggregation *aggregation, sl_vector *collections, bool has_gauges)
{
    const sl_measure *measure = &sl_measures[SL_MEASURE_GC];
    const sl_recording *recording = aggregation->reader.recording;
    sl_symbols *symbols = aggregation->symbols;
    sl_cell_filter filter = sl_cell_filter_new(aggregation->filter, measure, &symbols->stacks);
    sl_namer sites = sl_namer_new(&symbols->stacks, (sl_grouping){.key = SL_KEY_SITE});
    sl_gauges gauges = sl_gauges_new(recording);
    for (size_t i = 0; i < recording->cycles.count; i++) {
        const sl_cycle *cycle = sl_vector_at(&recording->cycles, i);
        if (has_gauges) {
            sl_gauges_reach(&gauges, i, SL_PHASE_START);
            sl_gauges_reach(&gauges, i, SL_PHASE_SWEEP_END);
        }
        sl_cost cost = sl_collection_cost(cycle);
        if (cycle->is_closing || !is_in_range(aggregation, cost.time.from_ns))
            continue;
        sl_timed_collection collection = {.cycle = i,
                                          .cell = sl_aggregation_cell(aggregation, measure, &cost),
                                          .is_concurrent = cycle->is_concurrent,
                                          .pause_ns = cycle->pause_ns,
                                          .pauses = SL_VECTOR_OF(sl_gc_pause),
                                          .gauges = SL_VECTOR_OF(sl_gauge_reading)};
        if (!sl_cell_filter_keeps(&filter, &collection.cell))
            continue;
        memcpy(collection.phase_ns, cycle->phase_ns, sizeof cycle->phase_ns);
        collection.site = sl_namer_name(&sites, &collection.cell).id;
        if (cycle->is_full)
            collection.full_reason =
                sl_intern_text(&symbols->texts, sl_name_at(recording, cycle->full_reason));
        read_pauses(&collection, recording, i);
        read_gauges(&collection, &symbols->texts, &gauges);
        sl_append(collections, &collection);
    }
    sl_gauges_free(&gauges);
    sl_namer_free(&sites);
    sl_cell_filter_free(&filter);
}

/* ---- Samples ---- */

typedef struct {
    sl_aggregation *aggregation;
    sl_cell_filter filter;
    sl_vector *items;
} collector;

static void add_sample(void *context, const sl_cost *cost, sl_amount amount)
{
    collector *samples = context;
    sl_cell cell = sl_aggregation_cell(samples->aggregation, samples->filter.measure, cost);
    sl_sample sample = {.time_ns =
                            sl_lesser_of(cost->time.to_ns, samples->aggregation->range.to_ns),
                        .weight_ns = sl_whole_number(amount.size),
                        .count = (uint32_t)amount.count,
                        .thread = cell.thread,
                        .stack = cell.stack,
                        .state = cost->part - 1};
    if (sl_cell_filter_keeps(&samples->filter, &cell))
        sl_append(samples->items, &sample);
}

static void add_compilation(void *context, const sl_cost *cost, sl_amount amount)
{
    collector *work = context;
    sl_cell cell = sl_aggregation_cell(work->aggregation, work->filter.measure, cost);
    if (sl_cell_filter_keeps(&work->filter, &cell))
        sl_append(work->items,
                  &(sl_compilation){cost->time.to_ns, cell.stack, amount.count, amount.size});
}

static void collect(sl_aggregation *aggregation, sl_measure_id id, sl_cost_visitor *add,
                    sl_vector *items)
{
    collector collecting = {
        aggregation,
        sl_cell_filter_new(aggregation->filter, &sl_measures[id], &aggregation->symbols->stacks),
        items};
    sl_aggregation_read(aggregation, &sl_measures[id], add, &collecting);
    sl_cell_filter_free(&collecting.filter);
}

/* ---- Requests ---- */

static int compare_lengths(const void *left, const void *right)
{
    sl_range one = ((const sl_timed_request *)left)->time;
    sl_range other = ((const sl_timed_request *)right)->time;
    return sl_descending((double)(one.to_ns - one.from_ns), (double)(other.to_ns - other.from_ns));
}

static int compare_starts(const void *left, const void *right)
{
    int order = sl_descending((double)((const sl_timed_request *)right)->time.from_ns,
                              (double)((const sl_timed_request *)left)->time.from_ns);
    return order ? order : compare_lengths(left, right);
}

/* One that finds no lane free is left out. */
void sl_timeline_keep_requests(sl_timeline *timeline, size_t most)
{
    sl_vector *requests = &timeline->requests;
    sl_vector_sort(requests, compare_lengths);
    requests->count = sl_lesser_of(requests->count, most);
    sl_vector_sort(requests, compare_starts);
    uint64_t free_ns[REQUEST_LANES_MAX] = {0};
    sl_timed_request *kept = requests->items;
    size_t count = 0;
    SL_FOR_EACH (sl_timed_request, request, requests) {
        for (request->lane = 0;
             request->lane < REQUEST_LANES_MAX && free_ns[request->lane] > request->time.from_ns;)
            request->lane++;
        if (request->lane < REQUEST_LANES_MAX) {
            free_ns[request->lane] = request->time.to_ns;
            kept[count++] = *request;
        }
    }
    requests->count = count;
}

static void read_requests(sl_aggregation *aggregation, sl_timeline *timeline)
{
    const sl_measure *measure = &sl_measures[SL_MEASURE_REQUESTS];
    sl_cell_filter filter =
        sl_cell_filter_new(aggregation->filter, measure, &aggregation->symbols->stacks);
    SL_FOR_EACH (const sl_request_group, group, &aggregation->reader.recording->requests) {
        sl_cost cost = sl_request_cost(group);
        sl_cell cell = sl_aggregation_cell(aggregation, measure, &cost);
        if (!group->longest_ns || !sl_cell_filter_keeps(&filter, &cell))
            continue;
        timeline->request_count += sl_cost_within(&cost, aggregation->range).count;
        uint64_t end_ns = group->longest_end_ns;
        if (is_in_range(aggregation, end_ns))
            sl_append(
                &timeline->requests,
                &(sl_timed_request){{end_ns - sl_lesser_of(group->longest_ns, end_ns), end_ns},
                                    cell.label,
                                    .thread = cell.thread});
    }
    sl_cell_filter_free(&filter);
    sl_timeline_keep_requests(timeline, REQUESTS_MAX);
}

/* ---- The whole ---- */

/* Only a thread that was sampled has a native id. Without one, the first to be seen will do. */
static uint32_t find_main_thread(sl_aggregation *aggregation)
{
    const sl_recording *recording = aggregation->reader.recording;
    SL_FOR_EACH (const sl_thread, thread, &recording->time.threads.entries) {
        if (thread->native_id == recording->pid)
            return sl_aggregation_thread(aggregation, thread->name);
    }
    const sl_origin *origins = recording->origins.items;
    const sl_cycle *cycles = recording->cycles.items;
    return sl_aggregation_thread(aggregation, recording->origins.count  ? origins->thread
                                              : recording->cycles.count ? cycles->thread
                                                                        : 0);
}

sl_timeline sl_timeline_read(sl_aggregation *aggregation, unsigned parts)
{
    sl_timeline timeline = {.collections = SL_VECTOR_OF(sl_timed_collection),
                            .samples = SL_VECTOR_OF(sl_sample),
                            .compilations = SL_VECTOR_OF(sl_compilation),
                            .requests = SL_VECTOR_OF(sl_timed_request)};
    for (sl_curve curve = 0; curve < SL_CURVES; curve++)
        timeline.curves[curve] = SL_VECTOR_OF(sl_point);
    if (parts & SL_TIMELINE_CURVES) {
        timeline.main_thread = find_main_thread(aggregation);
        read_curves(aggregation, timeline.curves);
    }
    if (parts & SL_TIMELINE_COLLECTIONS)
        read_collections(aggregation, &timeline.collections, parts & SL_TIMELINE_GAUGES);
    if (parts & SL_TIMELINE_SAMPLES)
        collect(aggregation, SL_MEASURE_TIME, add_sample, &timeline.samples);
    if (parts & SL_TIMELINE_COMPILATIONS)
        collect(aggregation, SL_MEASURE_JIT, add_compilation, &timeline.compilations);
    if (parts & SL_TIMELINE_REQUESTS)
        read_requests(aggregation, &timeline);
    return timeline;
}

void sl_timeline_free_collections(sl_timeline *timeline)
{
    SL_FOR_EACH (sl_timed_collection, collection, &timeline->collections) {
        sl_vector_free(&collection->pauses);
        sl_vector_free(&collection->gauges);
    }
    sl_vector_free(&timeline->collections);
}

void sl_timeline_free(sl_timeline *timeline)
{
    for (sl_curve curve = 0; curve < SL_CURVES; curve++)
        sl_vector_free(&timeline->curves[curve]);
    sl_timeline_free_collections(timeline);
    sl_vector_free(&timeline->samples);
    sl_vector_free(&timeline->compilations);
    sl_vector_free(&timeline->requests);
}
