#include "html/costs.h"

#include <math.h>

#include "analysis/ranking.h"
#include "html/packing.h"
#include "util/paths.h"

enum {
    /* More than fit any page, and about 250 MB of the command's memory. */
    HELD_ROWS_MAX = 4000000,
    /* With more, the viewer would be slow however well they compress. */
    STACKS_MAX = 1000000,
    ROWS_MAX = 2000000,
    /* Periods get longer until there are this few, before any stack is pruned. */
    EASY_PERIODS = 64,
};

/* ---- Periods ---- */

static uint32_t count_periods(const sl_cost_table *costs)
{
    uint32_t first = UINT32_MAX;
    uint32_t last = 0;
    SL_FOR_EACH_MEASURE (measure) {
        SL_FOR_EACH (const sl_cost_row, row, sl_cost_table_rows(costs, measure)) {
            first = row->key.period && row->key.period < first ? row->key.period : first;
            last = row->key.period > last ? row->key.period : last;
        }
    }
    return last ? last - first + 1 : 0;
}

/* Whether most rows are there for their periods, and there are more than `least` of those. */
static bool has_periods_to_spare(const sl_cost_table *costs, uint32_t least)
{
    size_t most = 0;
    SL_FOR_EACH_MEASURE (measure)
        most = sl_greater_of(most, sl_cost_table_rows(costs, measure)->count);
    return most > 2 * (size_t)costs->cells.count && count_periods(costs) > least;
}

/* The page has a cell's part as its path. Only time, whose cells have parts, is shown thread by
 * thread. An error is worked out that way too, so estimates keep theirs. */
static void reduce_cell(void *is_estimated, sl_cell *cell)
{
    cell->thread = cell->part || (*(bool *)is_estimated && cell->class_name) ? cell->thread : 0;
    cell->part = 0;
}

void sl_page_costs_add(sl_cost_table *costs, const sl_cost_table *more, bool is_estimated)
{
    if (costs->period_ns < more->period_ns)
        sl_cost_table_coarsen(costs, more->period_ns);
    sl_cost_table_merge(costs, more, reduce_cell, &is_estimated);
    while (sl_cost_table_row_count(costs) > HELD_ROWS_MAX && has_periods_to_spare(costs, 2))
        sl_cost_table_coarsen(costs, sl_next_period_ns(costs->period_ns));
}

/* ---- Grids ---- */

/* Ids count from 1, so each of these grids begins with a row of zeroes. */
static sl_grid grid_of_ids(const char *name, const char *columns)
{
    sl_grid grid = sl_grid_new(name, columns);
    sl_reach(&grid.rows, 0);
    return grid;
}

static double name_of(const sl_stack_table *stacks, const sl_code_frame *frame, sl_key key)
{
    return sl_intern_owned_text(stacks->texts, sl_frame_name(stacks, frame, key));
}

/* What the short form of a frame's path drops. */
static double root_of(const sl_stack_table *stacks, const sl_code_frame *frame)
{
    const char *path = sl_text_at(stacks->texts, frame->file);
    size_t size = frame->root_size ? frame->root_size : (size_t)(sl_shorten_path(path) - path);
    return sl_intern_owned_text(stacks->texts, sl_need(strndup(path, size)));
}

static sl_grid list_frames(const sl_stack_table *stacks)
{
    sl_grid grid = grid_of_ids("frames", "+method +site +file root gem kind isMarker line library");
    SL_FOR_EACH (const sl_code_frame, frame, &stacks->frames.entries) {
        double row[] = {frame->method, 0, 0, 0, 0, frame->kind, sl_frame_is_marker(frame),
                        frame->line,   0};
        row[1] = name_of(stacks, frame, SL_KEY_SITE);
        row[2] = name_of(stacks, frame, SL_KEY_FILE);
        row[3] = root_of(stacks, frame);
        row[4] = name_of(stacks, frame, SL_KEY_GEM);
        row[8] = name_of(stacks, frame, SL_KEY_LIBRARY);
        sl_grid_add(&grid, row);
    }
    return grid;
}

void sl_page_costs_name_frames(const sl_stack_table *stacks)
{
    sl_grid grid = list_frames(stacks);
    sl_grid_free(&grid);
}

/* The last five columns say how many ids back each stack is charged: see `sl_charged_stack`. */
static sl_grid list_stacks(const sl_stack_table *stacks)
{
    sl_grid grid = grid_of_ids("stacks", "+callers frame toSite toApp toFile toGem toFunction");
    for (uint32_t id = 1; id <= stacks->stacks.count; id++) {
        const sl_call_stack *stack = sl_stack_table_stack(stacks, id);
        uint32_t file = sl_charged_stack(stacks, id, (sl_grouping){SL_KEY_FILE, false, true});
        sl_grid_add(&grid,
                    (double[]){stack->key.callers, stack->key.frame, id - stack->site,
                               id - stack->app, id - file, id - stack->gem, id - stack->function});
    }
    return grid;
}

static sl_grid list_cells(const sl_cost_table *costs)
{
    sl_grid grid = grid_of_ids("cells", "+process +stack class thread path label threadId");
    SL_FOR_EACH (const sl_cell, cell, &costs->cells.entries)
        sl_grid_add(&grid, (double[]){cell->process, cell->stack, cell->class_name,
                                      cell->thread_name, cell->path, cell->label, cell->thread});
    return grid;
}

static int compare_rows(const void *left_row, const void *right_row)
{
    const double *left = left_row;
    const double *right = right_row;
    size_t column = left[0] == right[0];
    return sl_descending(right[column], left[column]);
}

static bool has_estimates(const sl_vector *rows)
{
    SL_FOR_EACH (const sl_cost_row, row, rows) {
        if (row->key.draw)
            return true;
    }
    return false;
}

/* The table has variances, which add up. Their roots are shorter, and keep their signs. */
static sl_amount signed_error_of(sl_amount variance)
{
    sl_amount error = sl_error_of((sl_amount){fabs(variance.size), fabs(variance.count)});
    return (sl_amount){copysign(error.size, variance.size), copysign(error.count, variance.count)};
}

static sl_grid list_rows(const sl_cost_table *costs, const sl_measure *measure)
{
    const sl_vector *rows = sl_cost_table_rows(costs, measure);
    sl_grid grid =
        sl_grid_new(measure->name, has_estimates(rows)
                                       ? "+cell +period size count draw born sizeError countError"
                                       : "+cell +period size count");
    SL_FOR_EACH (const sl_cost_row, row, rows) {
        sl_amount amount = row->sum.amount;
        sl_amount error = signed_error_of(row->sum.variance);
        if (amount.size != 0 || amount.count != 0 || error.size != 0 || error.count != 0)
            sl_grid_add(&grid, (double[]){row->key.cell, row->key.period, amount.size, amount.count,
                                          row->key.draw, row->key.born, error.size, error.count});
    }
    sl_vector_sort(&grid.rows, compare_rows);
    return grid;
}

static void pack_and_free(sl_vector *html, sl_grid grid)
{
    sl_pack_grid(html, &grid);
    sl_grid_free(&grid);
}

/* ---- Fitting ---- */

/* Returns how many times too big the tables are, and packs them if that is at most 1 or it must. */
static double try_packing(const sl_pruning *pruned, size_t room, bool must, sl_vector *html)
{
    double excess = fmax((double)pruned->stacks.stacks.count / STACKS_MAX,
                         (double)sl_cost_table_row_count(&pruned->costs) / ROWS_MAX);
    size_t start = html->count;
    if (excess <= 1 || must) {
        pack_and_free(html, list_frames(&pruned->stacks));
        pack_and_free(html, list_stacks(&pruned->stacks));
        pack_and_free(html, list_cells(&pruned->costs));
        SL_FOR_EACH_MEASURE (measure) {
            if (measure->title)
                pack_and_free(html, list_rows(&pruned->costs, measure));
        }
        excess = fmax(excess, (double)(html->count - start) / ((double)room + 1));
    }
    if (excess > 1 && !must)
        html->count = start;
    return excess;
}

sl_pruning sl_page_costs_pack(sl_cost_table *costs, const sl_stack_table *stacks, size_t room,
                              sl_vector *html)
{
    size_t kept = stacks->stacks.count;
    for (bool must = false;;) {
        sl_pruning pruned = sl_prune(costs, stacks, kept);
        double excess = try_packing(&pruned, room, must, html);
        bool is_packed = excess <= 1 || must;
        if (!is_packed && has_periods_to_spare(&pruned.costs, kept ? EASY_PERIODS : 2)) {
            sl_cost_table_coarsen(costs, sl_next_period_ns(costs->period_ns));
        } else {
            must = kept == 0;
            kept = (size_t)(fmin((double)kept, pruned.stacks.stacks.count) / (excess + 0.4));
        }
        sl_pruning_free(&pruned);
        if (is_packed)
            return pruned;
    }
}
