#include "html/ledger.h"

#include "analysis/ranking.h"
#include "util/alloc.h"

#define AMOUNTS "+cell period objects bytes objectsError bytesError"

static const struct {
    const char *name;
    const char *columns;
} sheet_layouts[SL_SHEETS] = {
    [SL_SHEET_ALLOCATED] = {"allocated", AMOUNTS},
    [SL_SHEET_LIVE] = {"live", AMOUNTS},
    [SL_SHEET_PEAK] = {"peak", AMOUNTS},
    [SL_SHEET_GROWTH] = {"growth", AMOUNTS},
    [SL_SHEET_DEGRADED] = {"degraded", AMOUNTS},
    [SL_SHEET_PINNED] = {"pinned", AMOUNTS},
    [SL_SHEET_STRAGGLERS] = {"stragglers", AMOUNTS},
    [SL_SHEET_FLOW] = {"flow", "+cell +period objects bytes liveObjects liveBytes"},
    [SL_SHEET_GC] = {"gc", "+cell +period collections major pauseNs"},
    [SL_SHEET_TIME] = {"time", "+cell +period samples microseconds"},
};

sl_ledger sl_ledger_new(void)
{
    sl_ledger ledger = {.frames = SL_TABLE_OF(sl_page_frame, sl_page_frame),
                        .nodes = SL_TABLE_OF(sl_page_node, sl_page_node),
                        .cells = SL_TABLE_OF(sl_page_cell, sl_page_cell)};
    for (sl_sheet sheet = 0; sheet < SL_SHEETS; sheet++)
        ledger.sheets[sheet] = SL_TABLE_OF(sl_sheet_row, sl_sheet_key);
    return ledger;
}

void sl_ledger_free(sl_ledger *ledger)
{
    sl_table_free(&ledger->frames);
    sl_table_free(&ledger->nodes);
    sl_table_free(&ledger->cells);
    for (sl_sheet sheet = 0; sheet < SL_SHEETS; sheet++)
        sl_table_free(&ledger->sheets[sheet]);
}

void sl_ledger_add(sl_ledger *ledger, sl_sheet sheet, sl_sheet_key key,
                   const double values[static SL_SHEET_WIDTH])
{
    sl_table *rows = &ledger->sheets[sheet];
    key.period |= (1U << ledger->joined[sheet]) - 1;
    sl_sheet_row *row = sl_table_entry(rows, sl_need_id(sl_table_intern(rows, &key)));
    for (size_t i = 0; i < SL_SHEET_WIDTH; i++)
        row->values[i] += values[i];
}

bool sl_ledger_coarsen(sl_ledger *ledger, sl_sheet sheet)
{
    if (ledger->joined[sheet] == SL_PERIOD_BITS)
        return false;
    sl_table fine = ledger->sheets[sheet];
    ledger->sheets[sheet] = SL_TABLE_OF(sl_sheet_row, sl_sheet_key);
    ledger->joined[sheet]++;
    for (uint32_t id = 1; id <= fine.count; id++) {
        const sl_sheet_row *row = sl_table_entry(&fine, id);
        sl_ledger_add(ledger, sheet, row->key, row->values);
    }
    sl_table_free(&fine);
    return true;
}

static int compare_rows(const void *left_row, const void *right_row)
{
    const double *left = left_row;
    const double *right = right_row;
    size_t column = left[0] == right[0];
    return (left[column] > right[column]) - (left[column] < right[column]);
}

static void pack_and_free(sl_vector *html, sl_grid *grid)
{
    sl_pack_grid(html, grid);
    sl_grid_free(grid);
}

/* The ledger has variances, which add up. Their roots are shorter. */
static void pack_sheet(const sl_ledger *ledger, sl_sheet sheet, sl_vector *html)
{
    sl_grid grid = sl_grid_new(sheet_layouts[sheet].name, sheet_layouts[sheet].columns);
    for (uint32_t id = 1; id <= ledger->sheets[sheet].count; id++) {
        const sl_sheet_row *row = sl_table_entry(&ledger->sheets[sheet], id);
        const double *values = row->values;
        sl_amount rest = {values[2], values[3]};
        if (sheet < SL_SHEET_FLOW)
            rest = sl_figures_error(&(sl_figures){.variance = rest});
        sl_grid_add(&grid, (double[]){row->key.cell, row->key.period, values[0], values[1],
                                      rest.objects, rest.bytes});
    }
    sl_vector_sort(&grid.rows, compare_rows);
    pack_and_free(html, &grid);
}

/* Ids count from 1, so each of these grids begins with a row of zeroes. */
static sl_grid grid_of_ids(const char *name, const char *columns)
{
    sl_grid grid = sl_grid_new(name, columns);
    sl_need(sl_vector_extend(&grid.rows, 1));
    return grid;
}

void sl_ledger_pack(const sl_ledger *ledger, sl_vector *html)
{
    sl_grid grid = grid_of_ids("frames", "+method +site +file root gem kind isMarker line");
    for (uint32_t id = 1; id <= ledger->frames.count; id++) {
        const sl_page_frame *frame = sl_table_entry(&ledger->frames, id);
        sl_grid_add(&grid, (double[]){frame->method, frame->site, frame->file, frame->root,
                                      frame->gem, frame->kind, frame->is_marker, frame->line});
    }
    pack_and_free(html, &grid);
    grid = grid_of_ids("nodes", "+callers frame");
    for (uint32_t id = 1; id <= ledger->nodes.count; id++) {
        const sl_page_node *node = sl_table_entry(&ledger->nodes, id);
        sl_grid_add(&grid, (double[]){node->callers, node->frame});
    }
    pack_and_free(html, &grid);
    grid = grid_of_ids("cells", "+process +node class thread path label");
    for (uint32_t id = 1; id <= ledger->cells.count; id++) {
        const sl_page_cell *cell = sl_table_entry(&ledger->cells, id);
        sl_grid_add(&grid, (double[]){cell->process, cell->node, cell->class_name, cell->thread,
                                      cell->path, cell->label});
    }
    pack_and_free(html, &grid);
    for (sl_sheet sheet = 0; sheet < SL_SHEETS; sheet++)
        pack_sheet(ledger, sheet, html);
}
