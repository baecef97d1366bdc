#include "html/cost_grids.h"

#include <math.h>

#include "analysis/ranking.h"
#include "util/paths.h"
#include "util/task.h"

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
    sl_grid grid =
        sl_grid_of_ids("frames", "+method +site +file root gem kind isMarker line library");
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

void sl_cost_grids_name_frames(const sl_stack_table *stacks)
{
    sl_grid grid = list_frames(stacks);
    sl_grid_free(&grid);
}

/* The last five columns say how many ids back each stack is charged: see `sl_charged_stack`. */
static sl_grid list_stacks(const sl_stack_table *stacks)
{
    sl_grid grid = sl_grid_of_ids("stacks", "+callers frame toSite toApp toFile toGem toFunction");
    for (uint32_t id = 1; id <= stacks->stacks.count; id++) {
        const sl_call_stack *stack = sl_stack_table_stack(stacks, id);
        uint32_t file = sl_charged_stack(stacks, id, (sl_grouping){SL_KEY_FILE, false, true});
        sl_grid_add(&grid,
                    (double[]){stack->key.callers, stack->key.frame, id - stack->site,
                               id - stack->app, id - file, id - stack->gem, id - stack->function});
    }
    return grid;
}

sl_cost_grids sl_cost_grids_new(unsigned estimated)
{
    sl_cost_grids grids = {
        .cells = sl_grid_of_ids("cells", "+process +stack class thread path label threadId")};
    SL_FOR_EACH_MEASURE (measure) {
        grids.rows[sl_measure_index(measure)] = sl_grid_new(
            measure->name, estimated & sl_measure_bit(measure)
                               ? "+cell +period size count draw born sizeError countError"
                               : "+cell +period size count");
    }
    return grids;
}

void sl_cost_grids_free(sl_cost_grids *grids)
{
    sl_grid_free(&grids->cells);
    for (size_t i = 0; i < SL_MEASURES; i++)
        sl_grid_free(&grids->rows[i]);
}

/* The table has variances, which add up. Their roots are shorter, and keep their signs. */
static sl_amount signed_error_of(sl_amount variance)
{
    sl_amount error = sl_error_of((sl_amount){fabs(variance.size), fabs(variance.count)});
    return (sl_amount){copysign(error.size, variance.size), copysign(error.count, variance.count)};
}

/* A row's place among those of its cell. */
typedef struct {
    uint32_t period;
    uint32_t index;
} row_place;

static int compare_periods(const void *left, const void *right)
{
    return sl_ascending(((const row_place *)left)->period, ((const row_place *)right)->period);
}

/* Returns the rows in the order of their cells, and then of their periods. The caller frees it. */
static row_place *sort_rows(const sl_vector *rows, uint32_t cell_count)
{
    row_place *sorted = sl_zeroed(rows->count, sizeof *sorted);
    size_t *ends = sl_zeroed((size_t)cell_count + 2, sizeof *ends);
    SL_FOR_EACH (const sl_cost_row, row, rows)
        ends[row->key.cell + 1]++;
    for (uint32_t cell = 1; cell <= cell_count; cell++)
        ends[cell + 1] += ends[cell];
    uint32_t index = 0;
    SL_FOR_EACH (const sl_cost_row, row, rows)
        sorted[ends[row->key.cell]++] = (row_place){row->key.period, index++};
    for (uint32_t cell = 1; cell <= cell_count; cell++) {
        if (ends[cell] - ends[cell - 1] > 1)
            qsort(sorted + ends[cell - 1], ends[cell] - ends[cell - 1], sizeof *sorted,
                  compare_periods);
    }
    free(ends);
    return sorted;
}

static void add_rows(sl_grid *grid, const sl_vector *rows, uint32_t cell_count, size_t cells_before)
{
    row_place *sorted = sort_rows(rows, cell_count);
    for (size_t i = 0; i < rows->count; i++) {
        const sl_cost_row *row = sl_vector_at(rows, sorted[i].index);
        sl_amount amount = row->sum.amount;
        sl_amount error = signed_error_of(row->sum.variance);
        if (amount.size != 0 || amount.count != 0 || error.size != 0 || error.count != 0)
            sl_grid_add(grid, (double[]){(double)(cells_before + row->key.cell), row->key.period,
                                         amount.size, amount.count, row->key.draw, row->key.born,
                                         error.size, error.count});
    }
    free(sorted);
}

void sl_cost_grids_add(sl_cost_grids *grids, const sl_cost_table *costs)
{
    size_t cells_before = grids->cells.row_count - 1;
    SL_FOR_EACH (const sl_cell, cell, &costs->cells.entries)
        sl_grid_add(&grids->cells,
                    (double[]){cell->process, cell->stack, cell->class_name, cell->thread_name,
                               cell->path, cell->label, cell->thread});
    SL_FOR_EACH_MEASURE (measure) {
        const sl_vector *rows = sl_cost_table_rows(costs, measure);
        if (rows->count > 0)
            add_rows(&grids->rows[sl_measure_index(measure)], rows, costs->cells.count,
                     cells_before);
    }
}

static void pack_and_free(sl_vector *html, sl_grid grid)
{
    sl_pack_grid(html, &grid);
    sl_grid_free(&grid);
}

typedef struct {
    const sl_cost_grids *grids;
    sl_vector html;
} row_packing;

static void pack_rows(void *context)
{
    row_packing *rows = context;
    SL_FOR_EACH_MEASURE (measure) {
        if (measure->title)
            sl_pack_grid(&rows->html, &rows->grids->rows[sl_measure_index(measure)]);
    }
}

void sl_cost_grids_pack(const sl_cost_grids *grids, const sl_stack_table *stacks, sl_vector *html)
{
    row_packing rows = {grids, SL_VECTOR_OF(char)};
    sl_task task;
    sl_task_start(&task, pack_rows, &rows);
    pack_and_free(html, list_frames(stacks));
    pack_and_free(html, list_stacks(stacks));
    sl_pack_grid(html, &grids->cells);
    sl_task_wait(&task);
    memcpy(sl_need(sl_vector_extend(html, rows.html.count)), rows.html.items, rows.html.count);
    sl_vector_free(&rows.html);
}
