#include "analysis/cost_table.h"

sl_cost_table sl_cost_table_new(uint64_t period_ns)
{
    sl_cost_table table = {.period_ns = period_ns, .cells = SL_TABLE_OF(sl_cell, sl_cell)};
    for (size_t i = 0; i < SL_MEASURES; i++)
        table.rows[i] = SL_TABLE_OF(sl_cost_row, sl_cost_key);
    return table;
}

void sl_cost_table_free(sl_cost_table *table)
{
    sl_table_free(&table->cells);
    for (size_t i = 0; i < SL_MEASURES; i++)
        sl_table_free(&table->rows[i]);
}

static void add_to_sum(sl_cost_sum *sum, const sl_cost_sum *more)
{
    sl_amount_add(&sum->amount, more->amount);
    sl_amount_add(&sum->variance, more->variance);
    sum->part_value += more->part_value;
}

void sl_cost_table_add(sl_cost_table *table, const sl_measure *measure, sl_cost_key key,
                       sl_cost_sum sum)
{
    if (sl_cost_sum_is_empty(&sum))
        return;
    sl_cost_row *row = sl_entry(&table->rows[sl_measure_index(measure)], &key);
    add_to_sum(&row->sum, &sum);
}

static uint32_t join_periods(uint32_t period, uint64_t ratio)
{
    return period ? (uint32_t)((period - 1) / ratio + 1) : 0;
}

void sl_cost_table_add_row(sl_cost_table *table, const sl_measure *measure, uint32_t cell,
                           const sl_cost_row *row, uint64_t period_ns)
{
    sl_cost_key key = row->key;
    key.cell = cell;
    if (period_ns != table->period_ns) {
        uint64_t ratio = table->period_ns / period_ns;
        key.period = join_periods(key.period, ratio);
        key.born = key.born ? join_periods(key.born - 1, ratio) + 1 : 0;
    }
    key.born = key.born > key.period ? 0 : key.born;
    sl_cost_table_add(table, measure, key, row->sum);
}

void sl_cost_table_merge(sl_cost_table *table, const sl_cost_table *more, sl_cell_mapper *map,
                         void *context)
{
    uint32_t *copies = sl_zeroed((size_t)more->cells.count + 1, sizeof *copies);
    SL_FOR_EACH_MEASURE (measure) {
        SL_FOR_EACH (const sl_cost_row, row, sl_cost_table_rows(more, measure)) {
            sl_cost_key key = row->key;
            if (sl_cost_sum_is_empty(&row->sum))
                continue;
            if (!copies[key.cell]) {
                sl_cell cell = *sl_cost_table_cell(more, key.cell);
                if (map)
                    map(context, &cell);
                copies[key.cell] = sl_intern(&table->cells, &cell);
            }
            sl_cost_table_add_row(table, measure, copies[key.cell], row, more->period_ns);
        }
    }
    free(copies);
}

uint64_t sl_next_period_ns(uint64_t period_ns)
{
    static const uint64_t round_ms[] = {1,    5,     10,    50,    100,    500,    1000,
                                        5000, 10000, 30000, 60000, 300000, 600000, 1800000};
    for (size_t i = 0; i < SL_COUNT_OF(round_ms); i++) {
        if (round_ms[i] * SL_MILLISECOND_NS > period_ns)
            return round_ms[i] * SL_MILLISECOND_NS;
    }
    return period_ns > SL_ONE_PERIOD / 2 ? period_ns : 2 * period_ns;
}

sl_cost_sum *sl_cost_table_sums(const sl_cost_table *table, const sl_measure *measure)
{
    sl_cost_sum *sums = sl_zeroed((size_t)table->cells.count + 1, sizeof *sums);
    SL_FOR_EACH (const sl_cost_row, row, sl_cost_table_rows(table, measure))
        add_to_sum(&sums[row->key.cell], &row->sum);
    return sums;
}

sl_amount sl_cost_table_amount(const sl_cost_table *table, const sl_measure *measure, uint32_t cell)
{
    const sl_table *rows = &table->rows[sl_measure_index(measure)];
    uint32_t id = sl_table_find(rows, &(sl_cost_key){.cell = cell});
    return id ? ((const sl_cost_row *)sl_table_entry(rows, id))->sum.amount : (sl_amount){0, 0};
}
