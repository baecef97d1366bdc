#include "analysis/aggregate.h"

#include <math.h>

#include "analysis/block_costs.h"

sl_symbols *sl_symbols_new(void)
{
    sl_symbols *symbols = sl_zeroed(1, sizeof *symbols);
    *symbols = (sl_symbols){sl_string_set_new(), sl_stack_table_new(&symbols->texts),
                            .threads = SL_VECTOR_OF(sl_process_thread),
                            .draws = SL_TABLE_OF(sl_draw, sl_draw)};
    return symbols;
}

void sl_symbols_free(sl_symbols *symbols)
{
    if (!symbols)
        return;
    sl_string_set_free(&symbols->texts);
    sl_stack_table_free(&symbols->stacks);
    sl_vector_free(&symbols->threads);
    sl_table_free(&symbols->draws);
    free(symbols);
}

/* ---- Cells ---- */

static uint32_t import_name(sl_aggregation *aggregation, sl_name_id name)
{
    if (!aggregation->names[name])
        aggregation->names[name] = sl_intern_text(&aggregation->symbols->texts,
                                                  sl_name_at(aggregation->reader.recording, name));
    return aggregation->names[name];
}

uint32_t sl_aggregation_thread(sl_aggregation *aggregation, sl_name_id name)
{
    if (aggregation->threads[name])
        return aggregation->threads[name];
    const sl_recording *recording = aggregation->reader.recording;
    uint32_t sampled = sl_table_find(&recording->time.threads, &name);
    sl_process_thread thread = {aggregation->process, import_name(aggregation, name),
                                .life.end_ns = recording->wall_ns};
    if (sampled)
        thread.life = *(sl_thread *)sl_table_entry(&recording->time.threads, sampled);
    sl_append(&aggregation->symbols->threads, &thread);
    return aggregation->threads[name] = (uint32_t)aggregation->symbols->threads.count;
}

/* A thread is listed even if it has no sample. */
static void number_sampled_threads(sl_aggregation *aggregation)
{
    const sl_recording *recording = aggregation->reader.recording;
    const char *wanted = aggregation->filter->thread;
    SL_FOR_EACH (const sl_thread, life, &recording->time.threads.entries) {
        if ((wanted && strcmp(sl_name_at(recording, life->name), wanted) != 0) ||
            life->start_ns >= aggregation->range.to_ns || life->end_ns < aggregation->range.from_ns)
            continue;
        uint32_t id = sl_aggregation_thread(aggregation, life->name);
        sl_process_thread *thread = sl_vector_at(&aggregation->symbols->threads, id - 1);
        thread->number = ++aggregation->symbols->sampled_threads;
    }
}

/* Where a measure has no paths, its parts stand for them. */
sl_cell sl_aggregation_cell(sl_aggregation *aggregation, const sl_measure *measure,
                            const sl_cost *cost)
{
    const sl_origin *at = cost->origin ? cost->origin : &cost->at;
    sl_cell cell = {aggregation->process, aggregation->stacks[at->stack], .part = cost->part};
    if (sl_measure_has_key(measure, SL_KEY_CLASS))
        cell.class_name = import_name(aggregation, at->class_name);
    if (sl_measure_has_key(measure, SL_KEY_THREAD)) {
        cell.thread_name = import_name(aggregation, at->thread);
        cell.thread = sl_aggregation_thread(aggregation, at->thread);
    }
    if (sl_measure_has_key(measure, SL_KEY_PATH))
        cell.path = import_name(aggregation, at->path);
    else if (cost->part)
        cell.path =
            sl_intern_text(&aggregation->symbols->texts, measure->parts[cost->part - 1].heading);
    if (sl_measure_has_key(measure, SL_KEY_LABEL)) {
        sl_name_id label = sl_stack_at(aggregation->reader.recording, at->stack)->label;
        cell.label = label ? import_name(aggregation, label) : aggregation->no_label;
    }
    return cell;
}

static uint32_t intern_cell(sl_aggregation *aggregation, const sl_measure *measure,
                            const sl_cost *cost)
{
    sl_cell cell = sl_aggregation_cell(aggregation, measure, cost);
    return sl_intern(&aggregation->table.cells, &cell);
}

/* Origins get their cells in their own order, which is how rows of one size are sorted. */
static uint32_t find_cell(sl_aggregation *aggregation, const sl_measure *measure,
                          const sl_cost *cost)
{
    const sl_recording *recording = aggregation->reader.recording;
    if (cost->origin && !aggregation->cells) {
        uint32_t *next = aggregation->cells = sl_zeroed(recording->origins.count, sizeof *next);
        SL_FOR_EACH (const sl_origin, origin, &recording->origins)
            *next++ = intern_cell(aggregation, measure, &(sl_cost){.origin = origin});
    }
    return cost->origin && !cost->part ? aggregation->cells[sl_origin_index(recording, cost)]
                                       : intern_cell(aggregation, measure, cost);
}

/* ---- Time ---- */

static uint64_t own_time(const sl_aggregation *aggregation, uint64_t run_ns)
{
    return run_ns - sl_lesser_of(run_ns, aggregation->offset_ns);
}

/* When a cost's objects first counted as alive, or 0 if that was before the recording. */
static uint64_t birth_ns(const sl_recording *recording, const sl_cost *cost)
{
    if (cost->is_of_blocks)
        return cost->born_ns;
    return cost->first_collection > 0 ? sl_collection_ns(recording, (size_t)cost->first_collection)
                                      : 0;
}

typedef struct {
    const sl_aggregation *aggregation;
    sl_timing timing;
    bool needs_times;
    sl_cost_visitor *visit;
    void *context;
} range_reader;

/* A damaged file can have times beyond its end. */
static void take_within_range(const sl_cost_reader *reader, const sl_cost *whole)
{
    const range_reader *ranged = reader->context;
    sl_range range = ranged->aggregation->range;
    sl_cost cost = *whole;
    cost.time.to_ns = sl_lesser_of(cost.time.to_ns, reader->recording->wall_ns);
    cost.time.from_ns = sl_lesser_of(cost.time.from_ns, cost.time.to_ns);
    sl_amount amount = cost.amount;
    if (reader->range && ranged->timing != SL_TIMING_WHOLE_RUN) {
        bool is_change = ranged->timing == SL_TIMING_CHANGE;
        range.from_ns = ranged->timing == SL_TIMING_LEVEL ? 0 : range.from_ns;
        amount = sl_cost_within(&cost, range);
        if ((amount.size == 0 && amount.count == 0) || (is_change && cost.is_carried))
            return;
        /* An estimate of a change rests on the gains, and on the losses of older objects. */
        if (is_change && birth_ns(reader->recording, &cost) < sl_greater_of(range.from_ns, 1))
            cost.basis = fabs(cost.basis);
        if (is_change)
            sl_block_cost_since(&cost, sl_greater_of(range.from_ns, 1));
    }
    ranged->visit(ranged->context, &cost, amount);
}

static void take_in_time(const sl_cost_reader *reader, const sl_cost *given)
{
    const range_reader *ranged = reader->context;
    const sl_watched_cycles *cycles = &ranged->aggregation->cycles;
    sl_cost cost = *given;
    cost.cycle = sl_watched_cycles_number(cycles, given);
    sl_cost_reader next = *reader;
    next.take = take_within_range;
    if (ranged->needs_times)
        sl_watched_cycles_spread(cycles, &cost, ranged->timing != SL_TIMING_FLOW, &next);
    else
        take_within_range(reader, &cost);
}

void sl_aggregation_read(const sl_aggregation *aggregation, const sl_measure *measure,
                         sl_cost_visitor *visit, void *context)
{
    bool has_range = aggregation->filter->has_range;
    const sl_measure *source =
        has_range && measure->timing == SL_TIMING_CHANGE ? &sl_measures[measure->level] : measure;
    bool needs_times = (has_range || aggregation->table.period_ns != SL_ONE_PERIOD) &&
                       sl_measure_has_times(source);
    sl_cost_reader reader = aggregation->reader;
    reader.range = has_range ? &aggregation->range : NULL;
    reader.take = reader.recording->watches.count > 0 ? take_in_time : take_within_range;
    reader.context = &(range_reader){aggregation, measure->timing, needs_times, visit, context};
    source->read(&reader);
}

static uint32_t period_at(const sl_aggregation *aggregation, uint64_t time_ns)
{
    return (uint32_t)((aggregation->offset_ns + time_ns) / aggregation->table.period_ns + 1);
}

static double scale(double value, double part, double whole)
{
    return part == whole ? value : value * part / whole;
}

/* A part of a cost's amount, with that part of a variance that it carries. */
static sl_cost_sum part_of(const sl_cost *cost, sl_amount amount)
{
    return (sl_cost_sum){
        amount, .variance = {scale(cost->variance.size, amount.size, cost->amount.size),
                             scale(cost->variance.count, amount.count, cost->amount.count)}};
}

static void add_to_periods(sl_aggregation *aggregation, const sl_measure *measure, sl_cost_key key,
                           const sl_cost *cost)
{
    sl_cost_table *table = &aggregation->table;
    sl_range range = aggregation->range;
    if (measure->timing == SL_TIMING_LEVEL &&
        (cost->is_carried || cost->time.to_ns < range.from_ns)) {
        sl_cost_table_add(table, measure, key, part_of(cost, cost->amount));
        return;
    }
    if (key.draw && (cost->is_of_blocks ? cost->amount.size : cost->amount.count) < 0) {
        uint64_t born_ns = birth_ns(aggregation->reader.recording, cost);
        key.born = 1 + (born_ns && born_ns >= range.from_ns ? period_at(aggregation, born_ns) : 0);
    }
    uint64_t from_ns = sl_greater_of(cost->time.from_ns, range.from_ns);
    while (from_ns <= cost->time.to_ns && from_ns < range.to_ns) {
        uint64_t left_ns = table->period_ns - (aggregation->offset_ns + from_ns) % table->period_ns;
        uint64_t to_ns = from_ns + sl_lesser_of(left_ns, range.to_ns - from_ns);
        key.period = period_at(aggregation, from_ns);
        key.born = key.born > key.period ? 0 : key.born;
        sl_cost_table_add(table, measure, key,
                          part_of(cost, sl_cost_within(cost, (sl_range){from_ns, to_ns})));
        from_ns = to_ns;
    }
}

static void note_spread(sl_aggregation *aggregation, const sl_cost *cost)
{
    sl_range time = cost->time;
    sl_range range = aggregation->range;
    uint64_t spread_ns = time.to_ns - time.from_ns;
    aggregation->longest_spread_ns = sl_greater_of(aggregation->longest_spread_ns, spread_ns);
    if (time.from_ns < range.from_ns || time.to_ns > range.to_ns)
        aggregation->longest_cut_ns = sl_greater_of(aggregation->longest_cut_ns, spread_ns);
}

/* ---- Summing ---- */

typedef struct {
    sl_amount amount;
    double basis;
} origin_sum;

/* One measure's pass over the recording. */
typedef struct {
    sl_aggregation *aggregation;
    const sl_measure *measure;
    bool has_periods;
    bool has_draws;
    sl_cell_filter filter;
    sl_vector verdicts; /* uint8_t, by cell: 0 if unknown, or else 1 plus whether it is kept */
    origin_sum *origins;
} pass;

static bool is_kept(pass *summing, uint32_t cell)
{
    uint8_t *verdict = sl_reach(&summing->verdicts, cell);
    if (!*verdict)
        *verdict = sl_cell_filter_keeps(&summing->filter,
                                        sl_cost_table_cell(&summing->aggregation->table, cell))
                       ? 2
                       : 1;
    return *verdict == 2;
}

static sl_draw draw_of(const pass *summing, size_t origin, uint32_t cycle)
{
    const sl_recording *recording = summing->aggregation->reader.recording;
    double weight = fmax(sl_weight_of(recording, origin)->weight, 1);
    bool is_by_cycle = recording->watches.count > 0 && summing->measure->knows_cycles;
    return is_by_cycle ? (sl_draw){weight, recording->interval, cycle}
                       : (sl_draw){weight, weight, 0};
}

static void add_cost(void *context, const sl_cost *cost, sl_amount amount)
{
    pass *summing = context;
    sl_aggregation *aggregation = summing->aggregation;
    sl_cost_key key = {.cell = find_cell(aggregation, summing->measure, cost)};
    if (!is_kept(summing, key.cell))
        return;
    sl_cost_sum rest = {.part_value = scale(cost->part_value, amount.size, cost->amount.size)};
    bool is_of_origin = cost->origin && !cost->part;
    if (is_of_origin) {
        size_t origin = sl_origin_index(aggregation->reader.recording, cost);
        sl_amount_add(&summing->origins[origin].amount, amount);
        summing->origins[origin].basis += scale(cost->basis, amount.count, cost->amount.count);
        if (summing->measure->timing == SL_TIMING_FLOW && cost->amount.count > 0)
            note_spread(aggregation, cost);
        if (summing->has_draws) {
            sl_draw draw = draw_of(summing, origin, cost->cycle);
            key.draw = sl_intern(&aggregation->symbols->draws, &draw);
        }
    }
    if (cost->is_of_blocks && aggregation->table.period_ns != SL_ONE_PERIOD)
        key.draw = sl_intern(&aggregation->symbols->draws, &(sl_draw){0});
    if (!summing->has_periods && (!is_of_origin || summing->has_draws)) {
        rest.amount = amount;
        rest.variance = part_of(cost, amount).variance;
    }
    sl_cost_table_add(&aggregation->table, summing->measure, key, rest);
    if (summing->has_periods)
        add_to_periods(aggregation, summing->measure, key, cost);
}

/* An object that was counted with the chance 1/odds adds odds - 1 times its weighed square to the
 * variance. An origin's objects are taken to be of one size. In light mode this is only the
 * sampling within a GC cycle, and cycle_error.h has the rest. viewer/errors.js does the same. */
static sl_amount variance_of(const pass *summing, size_t origin)
{
    const origin_sum *sum = &summing->origins[origin];
    sl_draw draw = draw_of(summing, origin, 0);
    return (sl_amount){sum->amount.size * sum->amount.size / fmax(sum->basis, draw.weight) *
                           (draw.odds - 1),
                       fmax(sum->basis, 0) * (draw.odds - 1)};
}

void sl_aggregation_add(sl_aggregation *aggregation, const sl_measure *measure)
{
    size_t origins = aggregation->reader.recording->origins.count;
    bool is_divided = aggregation->table.period_ns != SL_ONE_PERIOD;
    pass summing = {
        aggregation,
        measure,
        is_divided && sl_measure_has_times(measure),
        is_divided && aggregation->reader.recording->interval > 1,
        sl_cell_filter_new(aggregation->filter, measure, &aggregation->symbols->stacks),
        SL_VECTOR_OF(uint8_t),
        sl_zeroed(origins, sizeof(origin_sum)),
    };
    bool has_amounts = summing.has_periods || summing.has_draws;
    sl_aggregation_read(aggregation, measure, add_cost, &summing);
    for (size_t i = 0; i < origins; i++) {
        sl_amount amount = summing.origins[i].amount;
        if (amount.size != 0 || amount.count != 0)
            sl_cost_table_add(&aggregation->table, measure,
                              (sl_cost_key){.cell = aggregation->cells[i]},
                              (sl_cost_sum){has_amounts ? (sl_amount){0, 0} : amount,
                                            .variance = variance_of(&summing, i)});
    }
    sl_cell_filter_free(&summing.filter);
    sl_vector_free(&summing.verdicts);
    free(summing.origins);
}

void sl_aggregation_begin(sl_aggregation *aggregation)
{
    const sl_recording *recording = aggregation->reader.recording;
    sl_range range = aggregation->filter->has_range ? aggregation->filter->range : SL_ALL_TIME;
    aggregation->range =
        (sl_range){own_time(aggregation, range.from_ns), own_time(aggregation, range.to_ns)};
    aggregation->stacks = sl_stack_table_import(&aggregation->symbols->stacks, recording);
    aggregation->names = sl_zeroed(recording->names.count, sizeof(uint32_t));
    aggregation->threads = sl_zeroed(recording->names.count, sizeof(uint32_t));
    aggregation->no_label = sl_intern_text(&aggregation->symbols->texts, SL_NO_LABEL);
    aggregation->cycles = sl_watched_cycles_new(recording);
    number_sampled_threads(aggregation);
}

void sl_aggregation_free(sl_aggregation *aggregation)
{
    sl_cost_table_free(&aggregation->table);
    free(aggregation->stacks);
    free(aggregation->names);
    free(aggregation->threads);
    free(aggregation->cells);
    sl_watched_cycles_free(&aggregation->cycles);
}
