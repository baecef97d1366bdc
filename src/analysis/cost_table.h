/* The cost table: each measure's amounts by cell and by period of time. Every output is made from
 * one.
 *
 * Periods are of one length, on the clock of the whole run: period 1 begins with its first process.
 * Period 0 has what belongs to no time in the range, such as a level from before it. */
#ifndef SL_ANALYSIS_COST_TABLE_H
#define SL_ANALYSIS_COST_TABLE_H

#include "analysis/measure.h"

/* A length of period that does not divide the time at all. */
#define SL_ONE_PERIOD UINT64_MAX

typedef struct {
    sl_amount amount;
    sl_amount variance; /* that of objects is in period 0; that of blocks goes with their amounts */
    double part_value;  /* what the cell's part has; only period 0 has it, for all periods */
} sl_cost_sum;

typedef struct {
    uint32_t cell;
    uint32_t period;

    /* Only for estimates in a table that has periods, and otherwise 0. */
    uint32_t draw; /* an id of the profile's draws */
    uint32_t born; /* for objects that leave a level, 1 plus the period in which they joined it */
} sl_cost_key;

typedef struct {
    sl_cost_key key;
    sl_cost_sum sum;
} sl_cost_row;

typedef struct {
    uint64_t period_ns;
    sl_table cells;             /* sl_cell */
    sl_table rows[SL_MEASURES]; /* sl_cost_row */
} sl_cost_table;

sl_cost_table sl_cost_table_new(uint64_t period_ns);
void sl_cost_table_free(sl_cost_table *table);

void sl_cost_table_add(sl_cost_table *table, const sl_measure *measure, sl_cost_key key,
                       sl_cost_sum sum);

/* Adds another table's row to a cell. This table's periods are as long as that one's, or a whole
 * multiple of that. */
void sl_cost_table_add_row(sl_cost_table *table, const sl_measure *measure, uint32_t cell,
                           const sl_cost_row *row, uint64_t period_ns);

/* Changes a cell that is being copied, so that it may merge with others. */
typedef void sl_cell_mapper(void *context, sl_cell *cell);

/* Adds all of one table to another, whose periods are as long or a whole multiple of that. `map`
 * may be NULL. */
void sl_cost_table_merge(sl_cost_table *table, const sl_cost_table *more, sl_cell_mapper *map,
                         void *context);

/* The next longer period that is a round time and a multiple of this one. The shortest follows 0.
 */
uint64_t sl_next_period_ns(uint64_t period_ns);

/* Returns a measure's sum over all periods for each cell, by its id. The caller frees the array. */
sl_cost_sum *sl_cost_table_sums(const sl_cost_table *table, const sl_measure *measure);

/* A cell's amount, in a table of one period. */
sl_amount sl_cost_table_amount(const sl_cost_table *table, const sl_measure *measure,
                               uint32_t cell);

static inline const sl_cell *sl_cost_table_cell(const sl_cost_table *table, uint32_t cell)
{
    return sl_table_entry(&table->cells, cell);
}

static inline const sl_vector *sl_cost_table_rows(const sl_cost_table *table,
                                                  const sl_measure *measure)
{
    return &table->rows[sl_measure_index(measure)].entries;
}

static inline bool sl_cost_sum_is_empty(const sl_cost_sum *sum)
{
    return sum->amount.size == 0 && sum->amount.count == 0 && sum->variance.size == 0 &&
           sum->variance.count == 0 && sum->part_value == 0;
}

#endif
