#include "html/costs.h"

#include <math.h>

#include "html/cost_grids.h"
#include "util/progress.h"

enum {
    /* About five million rows, which is more than fit a page. */
    HELD_BYTES_MAX = 32000000,
    /* With more, the viewer would be slow however well they compress. */
    STACKS_MAX = 1000000,
    ROWS_MAX = 2000000,
    /* Past this few whole stacks, pruning saves the viewer next to nothing. */
    FEW_STACKS = 2000,
    /* Periods get longer until there are this few, before any stack is pruned. */
    EASY_PERIODS = 64,
};

sl_page_costs sl_page_costs_new(void)
{
    return (sl_page_costs){sl_next_period_ns(0), SL_VECTOR_OF(sl_packed_costs), HELD_BYTES_MAX, 0};
}

void sl_page_costs_free(sl_page_costs *costs)
{
    SL_FOR_EACH (sl_packed_costs, table, &costs->tables)
        sl_packed_costs_free(table);
    sl_vector_free(&costs->tables);
}

/* ---- Periods ---- */

/* Of any number of tables. All zeroes is of none. */
typedef struct {
    size_t cells;
    size_t rows[SL_MEASURES];
    size_t all_rows;
    uint32_t first_period;
    uint32_t last_period;
} table_sizes;

static void count_table(table_sizes *sizes, const sl_cost_table *costs)
{
    sizes->cells += costs->cells.count;
    SL_FOR_EACH_MEASURE (measure) {
        const sl_vector *rows = sl_cost_table_rows(costs, measure);
        sizes->rows[sl_measure_index(measure)] += rows->count;
        sizes->all_rows += rows->count;
        SL_FOR_EACH (const sl_cost_row, row, rows) {
            uint32_t period = row->key.period;
            if (period && (!sizes->first_period || period < sizes->first_period))
                sizes->first_period = period;
            sizes->last_period = period > sizes->last_period ? period : sizes->last_period;
        }
    }
}

/* Whether most rows are there for their periods, and there are more than `least` of those. */
static bool has_periods_to_spare(const table_sizes *sizes, uint32_t least)
{
    size_t most = 0;
    for (size_t i = 0; i < SL_MEASURES; i++)
        most = sl_greater_of(most, sizes->rows[i]);
    return most > 2 * sizes->cells && sizes->last_period - sizes->first_period >= least;
}

/* Periods that are only twice as long save too few rows to be worth another pass. */
static uint64_t much_longer_period_ns(uint64_t period_ns)
{
    uint64_t next_ns = sl_next_period_ns(period_ns);
    return next_ns == 2 * period_ns ? sl_next_period_ns(next_ns) : next_ns;
}

/* Packs each table again with the page's periods, and returns their sizes. */
static table_sizes coarsen_all(sl_page_costs *costs)
{
    table_sizes sizes = {0};
    SL_FOR_EACH (sl_packed_costs, packed, &costs->tables) {
        sl_cost_table table = sl_cost_table_new(costs->period_ns);
        sl_costs_unpack(&table, packed, NULL, NULL);
        sl_packed_costs_free(packed);
        *packed = sl_costs_pack(&table, NULL, NULL);
        count_table(&sizes, &table);
        sl_cost_table_free(&table);
        sl_progress_refresh();
    }
    return sizes;
}

/* ---- Adding ---- */

/* The page has a cell's part as its path. Only time, whose cells have parts, is shown thread by
 * thread. An error is worked out that way too, so estimates keep theirs. */
static void reduce_cell(void *is_estimated, sl_cell *cell)
{
    cell->thread = cell->part || (*(bool *)is_estimated && cell->class_name) ? cell->thread : 0;
    cell->part = 0;
}

static size_t held_bytes(const sl_page_costs *costs)
{
    size_t bytes = 0;
    SL_FOR_EACH (const sl_packed_costs, table, &costs->tables)
        bytes += sl_packed_costs_bytes(table);
    return bytes;
}

/* Where longer periods don't help, they are tried again only once half as much again is held. */
static void bound_memory(sl_page_costs *costs)
{
    if (held_bytes(costs) <= costs->bytes_max)
        return;
    table_sizes sizes = coarsen_all(costs);
    while (held_bytes(costs) > (size_t)HELD_BYTES_MAX / 4 * 3 && has_periods_to_spare(&sizes, 2)) {
        costs->period_ns = much_longer_period_ns(costs->period_ns);
        sizes = coarsen_all(costs);
    }
    costs->bytes_max = sl_greater_of(HELD_BYTES_MAX, held_bytes(costs) / 2 * 3);
}

void sl_page_costs_add(sl_page_costs *costs, const sl_cost_table *more, bool is_estimated)
{
    bound_memory(costs);
    SL_FOR_EACH_MEASURE (measure) {
        SL_FOR_EACH (const sl_cost_row, row, sl_cost_table_rows(more, measure))
            costs->estimated |= row->key.draw ? sl_measure_bit(measure) : 0;
    }
    costs->period_ns = sl_greater_of(costs->period_ns, more->period_ns);
    sl_packed_costs packed = sl_costs_pack(more, reduce_cell, &is_estimated);
    sl_append(&costs->tables, &packed);
}

/* ---- Fitting ---- */

/* One try at the page's tables, with so many stacks whole. */
typedef struct {
    sl_pruning pruning;
    table_sizes sizes;
    double excess; /* how many times too big they are */
    bool is_packed;
} attempt;

static double excess_for_viewer(const attempt *tried)
{
    return fmax((double)tried->pruning.stacks.stacks.count / STACKS_MAX,
                (double)tried->sizes.all_rows / ROWS_MAX);
}

/* Packs the tables if they fit. With few stacks whole they need only fit the room, and with none
 * they are packed in any case. */
static attempt try_packing(const sl_page_costs *costs, const sl_stack_shares *shares, size_t kept,
                           size_t room, sl_vector *html)
{
    attempt tried = {.pruning = sl_pruning_new(shares, kept)};
    sl_cost_grids grids = sl_cost_grids_new(costs->estimated);
    SL_FOR_EACH (const sl_packed_costs, packed, &costs->tables) {
        sl_cost_table table = sl_cost_table_new(costs->period_ns);
        sl_costs_unpack(&table, packed, sl_pruning_move_cell, &tried.pruning);
        count_table(&tried.sizes, &table);
        if (kept <= FEW_STACKS || excess_for_viewer(&tried) <= 1)
            sl_cost_grids_add(&grids, &table);
        sl_cost_table_free(&table);
        sl_progress_refresh();
    }
    tried.excess = excess_for_viewer(&tried);
    bool can_coarsen = has_periods_to_spare(&tried.sizes, 2);
    if (tried.excess <= 1 || (kept <= FEW_STACKS && !can_coarsen)) {
        size_t start = html->count;
        sl_cost_grids_pack(&grids, &tried.pruning.stacks, html);
        tried.excess = (double)(html->count - start) / ((double)room + 1);
        tried.is_packed = tried.excess <= 1 || (kept == 0 && !can_coarsen);
        html->count = tried.is_packed ? html->count : start;
    }
    sl_cost_grids_free(&grids);
    sl_pruning_free(&tried.pruning);
    return tried;
}

static size_t fewer_stacks(const attempt *tried, size_t kept)
{
    size_t fewer = (size_t)((double)tried->pruning.whole / (tried->excess + 0.4));
    return kept > FEW_STACKS && fewer < 2 * (size_t)FEW_STACKS ? FEW_STACKS : fewer;
}

sl_pruning sl_page_costs_pack(sl_page_costs *costs, const sl_stack_table *stacks, size_t room,
                              sl_vector *html)
{
    sl_stack_shares shares = sl_stack_shares_new(stacks, &costs->tables);
    /* Shortened stacks take about as many frames again. */
    size_t kept = stacks->stacks.count <= STACKS_MAX ? STACKS_MAX : STACKS_MAX / 2;
    attempt tried = try_packing(costs, &shares, kept, room, html);
    while (!tried.is_packed) {
        if (has_periods_to_spare(&tried.sizes, kept > FEW_STACKS ? EASY_PERIODS : 2))
            costs->period_ns = much_longer_period_ns(costs->period_ns);
        else
            kept = fewer_stacks(&tried, kept);
        tried = try_packing(costs, &shares, kept, room, html);
    }
    sl_stack_shares_free(&shares);
    return tried.pruning;
}
