#include "html/pruning.h"

#include <math.h>
#include <stdlib.h>

#include "util/alloc.h"

/* Ids of the old ledger, but for `copy`. */
typedef struct {
    double share;
    uint32_t whole;   /* the longest part of the stack that is kept whole */
    uint32_t charged; /* its newest frame that is not built in */
    uint32_t own;     /* its newest frame of the user's code */
    uint32_t copy;
} node_plan;

typedef struct {
    const sl_ledger *from;
    sl_ledger to;
    node_plan *nodes;
    uint32_t *frames; /* the copy of each */
    sl_page_frame gap;
    sl_pruning *pruning;
} pruner;

static const sl_page_node *node_at(const sl_ledger *ledger, uint32_t id)
{
    return sl_table_entry(&ledger->nodes, id);
}

/* Raises each node's share to what it and its callees have of one column. */
static void weigh_column(pruner *work, const sl_table *sheet, size_t column)
{
    uint32_t count = work->from->nodes.count;
    double *sums = sl_zeroed((size_t)count + 1, sizeof *sums);
    for (uint32_t id = 1; id <= sheet->count; id++) {
        const sl_sheet_row *row = sl_table_entry(sheet, id);
        const sl_page_cell *cell = sl_table_entry(&work->from->cells, row->key.cell);
        sums[cell->node] += fabs(row->values[column]);
    }
    for (uint32_t id = count; id > 0; id--)
        sums[node_at(work->from, id)->callers] += sums[id];
    for (uint32_t id = 1; sums[0] > 0 && id <= count; id++)
        work->nodes[id].share = fmax(work->nodes[id].share, sums[id] / sums[0]);
    free(sums);
}

static int compare_descending(const void *left, const void *right)
{
    return (*(const double *)left < *(const double *)right) -
           (*(const double *)left > *(const double *)right);
}

/* The share that at most `kept` nodes are above. */
static double find_threshold(pruner *work, size_t kept)
{
    for (sl_sheet sheet = 0; sheet < SL_SHEETS; sheet++) {
        for (size_t column = 0; column < (sheet == SL_SHEET_GC ? 3U : 2U); column++)
            weigh_column(work, &work->from->sheets[sheet], column);
    }
    size_t count = work->from->nodes.count;
    if (kept >= count)
        return 0;
    double *shares = sl_zeroed(count, sizeof *shares);
    for (size_t i = 0; i < count; i++)
        shares[i] = work->nodes[i + 1].share;
    qsort(shares, count, sizeof *shares, compare_descending);
    double threshold = shares[kept];
    free(shares);
    return threshold;
}

static uint32_t push(pruner *work, uint32_t callers, uint32_t frame)
{
    return sl_need_id(sl_table_intern(&work->to.nodes, &(sl_page_node){callers, frame}));
}

static uint32_t push_copy(pruner *work, uint32_t callers, uint32_t node)
{
    uint32_t frame = node_at(work->from, node)->frame;
    if (!work->frames[frame])
        work->frames[frame] = sl_need_id(
            sl_table_intern(&work->to.frames, sl_table_entry(&work->from->frames, frame)));
    return push(work, callers, work->frames[frame]);
}

static void copy_whole_nodes(pruner *work)
{
    for (uint32_t id = 1; id <= work->from->nodes.count; id++) {
        const sl_page_node *node = node_at(work->from, id);
        const sl_page_frame *frame = sl_table_entry(&work->from->frames, node->frame);
        const node_plan *below = &work->nodes[node->callers];
        node_plan *plan = &work->nodes[id];
        plan->charged = frame->kind == SL_CODE_BUILTIN ? below->charged : id;
        plan->own = frame->kind == SL_CODE_APP ? id : below->own;
        plan->whole = plan->share > work->pruning->share ? id : below->whole;
        if (plan->whole == id)
            plan->copy = push_copy(work, below->copy, id);
    }
}

static uint32_t copy_stack(pruner *work, uint32_t id)
{
    node_plan *plan = &work->nodes[id];
    if (plan->copy)
        return plan->copy;
    uint32_t ends[] = {plan->own, plan->charged, id};
    uint32_t reached = plan->whole;
    uint32_t copy = work->nodes[reached].copy;
    bool is_shortened = false;
    for (size_t i = 0; i < SL_COUNT_OF(ends); i++) {
        if (ends[i] <= reached)
            continue;
        if (node_at(work->from, ends[i])->callers != reached) {
            copy = push(work, copy, sl_need_id(sl_table_intern(&work->to.frames, &work->gap)));
            is_shortened = true;
        }
        copy = push_copy(work, copy, reached = ends[i]);
    }
    work->pruning->stacks += is_shortened;
    return plan->copy = copy;
}

static void copy_sheets(pruner *work)
{
    uint32_t *cells = sl_zeroed((size_t)work->from->cells.count + 1, sizeof *cells);
    for (sl_sheet sheet = 0; sheet < SL_SHEETS; sheet++) {
        const sl_table *rows = &work->from->sheets[sheet];
        work->to.joined[sheet] = work->from->joined[sheet];
        for (uint32_t id = 1; id <= rows->count; id++) {
            const sl_sheet_row *row = sl_table_entry(rows, id);
            uint32_t *copy = &cells[row->key.cell];
            if (!*copy) {
                sl_page_cell cell =
                    *(const sl_page_cell *)sl_table_entry(&work->from->cells, row->key.cell);
                cell.node = copy_stack(work, cell.node);
                *copy = sl_need_id(sl_table_intern(&work->to.cells, &cell));
            }
            sl_ledger_add(&work->to, sheet, (sl_sheet_key){*copy, row->key.period}, row->values);
        }
    }
    free(cells);
}

sl_ledger sl_ledger_prune(const sl_ledger *ledger, sl_labels *labels, size_t kept,
                          sl_pruning *pruning)
{
    uint32_t name = sl_labels_intern(labels, "(pruned)");
    pruner work = {
        .from = ledger,
        .to = sl_ledger_new(),
        .nodes = sl_zeroed((size_t)ledger->nodes.count + 1, sizeof(node_plan)),
        .frames = sl_zeroed((size_t)ledger->frames.count + 1, sizeof(uint32_t)),
        .gap = {name, name, name, sl_labels_intern(labels, ""), name, SL_CODE_BUILTIN, true, 0},
        .pruning = pruning,
    };
    *pruning = (sl_pruning){.share = find_threshold(&work, kept)};
    copy_whole_nodes(&work);
    copy_sheets(&work);
    free(work.nodes);
    free(work.frames);
    return work.to;
}
