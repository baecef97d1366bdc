#include "analysis/requests.h"

#include <math.h>

#include "analysis/time_costs.h"

const sl_quantity_info sl_request_figures[SL_EACH_FIGURES] = {
    {SL_UNIT_COUNT, "objects", .heading = "objects"},
    {SL_UNIT_BYTES, "bytes", .heading = "bytes"},
    {SL_UNIT_BYTES, "retained_bytes", .heading = "retained"},
    {SL_UNIT_NANOSECONDS, "gc_ns", .heading = "GC"},
    {SL_UNIT_NANOSECONDS, "cpu_ns", .heading = "CPU"},
    {SL_UNIT_NANOSECONDS, "wall_ns", .heading = "wall"},
};

typedef struct {
    uint32_t label;
    uint32_t outer; /* or 0 */
} entry_key;

typedef struct {
    entry_key key;
    double count;
} entry;

sl_request_profile sl_request_profile_new(void)
{
    return (sl_request_profile){SL_TABLE_OF(sl_label_costs, uint32_t),
                                SL_TABLE_OF(entry, entry_key), false};
}

void sl_request_profile_free(sl_request_profile *requests)
{
    sl_table_free(&requests->labels);
    sl_table_free(&requests->entries);
}

/* What is alive at the end of a range is also of the requests before it. */
static const sl_measure *measure_of(sl_request_figure figure, const sl_filter *filter)
{
    if (figure == SL_EACH_RETAINED)
        return &sl_measures[filter->has_range ? SL_MEASURE_GROWTH : SL_MEASURE_LIVE];
    return &sl_measures[figure == SL_EACH_GC ? SL_MEASURE_GC : SL_MEASURE_ALLOCATED];
}

unsigned sl_request_measures(const sl_filter *filter)
{
    unsigned measures = 0;
    for (sl_request_figure figure = 0; figure <= SL_EACH_GC; figure++)
        measures |= sl_measure_bit(measure_of(figure, filter));
    return measures;
}

static void add_time(sl_label_costs *costs, sl_request_figure figure, double count, double sum,
                     double most)
{
    costs->figures[figure].count += count;
    costs->figures[figure].sum += sum;
    costs->figures[figure].most = fmax(costs->figures[figure].most, most);
}

/* A request with no length only passed through the label, on its way to being routed. */
static void add_group(sl_request_profile *requests, const sl_request_group *group,
                      const sl_cell *cell, double count, unsigned figures)
{
    entry *entered =
        sl_entry(&requests->entries, &(entry_key){cell->label, group->outer ? cell->path : 0});
    entered->count += count;
    sl_label_costs *costs = sl_entry(&requests->labels, &cell->label);
    costs->count += count;
    for (sl_request_figure figure = 0; figure <= SL_EACH_GC; figure++)
        costs->figures[figure].count += figures >> figure & 1 ? count : 0;
    costs->figures[SL_EACH_OBJECTS].most =
        fmax(costs->figures[SL_EACH_OBJECTS].most, group->most_objects);
    double share = count / group->count;
    if (group->most_cpu_ns >= 0)
        add_time(costs, SL_EACH_CPU, count, share * group->cpu_ns, group->most_cpu_ns);
    if (group->wall_ns > 0)
        add_time(costs, SL_EACH_WALL, count, share * group->wall_ns, (double)group->longest_ns);
    requests->lacks_cpu |= group->most_cpu_ns < 0 && group->wall_ns > 0;
}

static void add_costs(sl_request_profile *requests, const sl_aggregation *aggregation,
                      sl_request_figure figure)
{
    const sl_cost_table *table = &aggregation->table;
    sl_quantity quantity = figure == SL_EACH_OBJECTS ? SL_COUNT : SL_SIZE;
    SL_FOR_EACH (const sl_cost_row, row,
                 sl_cost_table_rows(table, measure_of(figure, aggregation->filter))) {
        sl_label_costs *costs =
            sl_entry(&requests->labels, &sl_cost_table_cell(table, row->key.cell)->label);
        costs->figures[figure].sum += sl_amount_of(row->sum.amount, quantity);
    }
}

void sl_request_profile_add(sl_request_profile *requests, sl_aggregation *aggregation,
                            unsigned measures)
{
    const sl_measure *measure = &sl_measures[SL_MEASURE_REQUESTS];
    unsigned figures = 0;
    for (sl_request_figure figure = 0; figure <= SL_EACH_GC; figure++) {
        if (measures & sl_measure_bit(measure_of(figure, aggregation->filter))) {
            figures |= 1U << figure;
            add_costs(requests, aggregation, figure);
        }
    }
    sl_cell_filter filter =
        sl_cell_filter_new(aggregation->filter, measure, &aggregation->symbols->stacks);
    SL_FOR_EACH (const sl_request_group, group, &aggregation->reader.recording->requests) {
        sl_cost cost = sl_request_cost(group);
        sl_cell cell = sl_aggregation_cell(aggregation, measure, &cost);
        double count = sl_cost_within(&cost, aggregation->range).count;
        if (count > 0 && sl_cell_filter_keeps(&filter, &cell))
            add_group(requests, group, &cell, count, figures);
    }
    sl_cell_filter_free(&filter);
}

const sl_label_costs *sl_requests_of(const sl_request_profile *requests, uint32_t label)
{
    const sl_label_costs *costs = sl_table_find_entry(&requests->labels, &label);
    return costs && costs->count > 0 ? costs : NULL;
}

static bool is_within(const char *label, const char *pairs, const sl_filter *filter)
{
    return *label && (!pairs || sl_label_has_pairs(label, pairs)) &&
           (!filter || !filter->label || sl_label_has_pairs(label, filter->label));
}

double sl_requests_count(const sl_request_profile *requests, const sl_string_set *texts,
                         const char *pairs, const sl_filter *filter)
{
    double count = 0;
    SL_FOR_EACH (const entry, entered, &requests->entries.entries) {
        if (is_within(sl_text_at(texts, entered->key.label), pairs, filter) &&
            !is_within(sl_text_at(texts, entered->key.outer), pairs, filter))
            count += entered->count;
    }
    return count;
}
