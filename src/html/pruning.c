#include "html/pruning.h"

#include <math.h>

typedef struct {
    double share;
    uint32_t whole; /* the longest part of the stack that is kept whole */
    uint32_t copy;  /* in the new table */
} stack_plan;

typedef struct {
    const sl_cost_table *costs;
    const sl_stack_table *stacks;
    stack_plan *plans;
    sl_pruning result;
} pruner;

/* Raises each stack's share to what it and its callees have of one quantity. */
static void weigh(pruner *work, const sl_vector *rows, sl_quantity quantity)
{
    uint32_t count = work->stacks->stacks.count;
    double *sums = sl_zeroed((size_t)count + 1, sizeof *sums);
    SL_FOR_EACH (const sl_cost_row, row, rows)
        sums[sl_cost_table_cell(work->costs, row->key.cell)->stack] +=
            fabs(sl_amount_of(row->sum.amount, quantity));
    for (uint32_t id = count; id > 0; id--)
        sums[sl_stack_table_callers(work->stacks, id)] += sums[id];
    for (uint32_t id = 1; sums[0] > 0 && id <= count; id++)
        work->plans[id].share = fmax(work->plans[id].share, sums[id] / sums[0]);
    free(sums);
}

static int compare_shares(const void *left, const void *right)
{
    return sl_descending(*(const double *)left, *(const double *)right);
}

/* The share that at most `kept` stacks are above. */
static double find_threshold(pruner *work, size_t kept)
{
    SL_FOR_EACH_MEASURE (measure) {
        const sl_vector *rows = sl_cost_table_rows(work->costs, measure);
        for (sl_quantity quantity = 0; rows->count > 0 && quantity < SL_QUANTITIES; quantity++)
            weigh(work, rows, quantity);
    }
    size_t count = work->stacks->stacks.count;
    if (kept >= count)
        return 0;
    double *shares = sl_zeroed(count, sizeof *shares);
    for (size_t i = 0; i < count; i++)
        shares[i] = work->plans[i + 1].share;
    qsort(shares, count, sizeof *shares, compare_shares);
    double threshold = shares[kept];
    free(shares);
    return threshold;
}

static uint32_t push_copy(pruner *work, uint32_t callers, uint32_t stack)
{
    sl_stack_table *to = &work->result.stacks;
    return sl_stack_table_push(to, callers,
                               sl_intern(&to->frames, sl_stack_table_top(work->stacks, stack)));
}

static uint32_t shorten(pruner *work, uint32_t id)
{
    sl_stack_table *to = &work->result.stacks;
    const sl_call_stack *stack = sl_stack_table_stack(work->stacks, id);
    uint32_t ends[] = {stack->app, stack->site, stack->gem, stack->function, id};
    uint32_t reached = work->plans[id].whole;
    uint32_t copy = work->plans[reached].copy;
    bool has_gap = false;
    for (size_t i = 0; i < SL_COUNT_OF(ends); i++) {
        if (ends[i] <= reached)
            continue;
        if (sl_stack_table_callers(work->stacks, ends[i]) != reached) {
            uint32_t gap = sl_stack_table_marker(to, sl_intern_text(to->texts, "(pruned)"));
            copy = sl_stack_table_push(to, copy, gap);
            has_gap = true;
        }
        copy = push_copy(work, copy, reached = ends[i]);
    }
    work->result.shortened += has_gap;
    return copy;
}

static void move_cell(void *context, sl_cell *cell)
{
    pruner *work = context;
    stack_plan *plan = &work->plans[cell->stack];
    if (!plan->copy)
        plan->copy = shorten(work, cell->stack);
    cell->stack = plan->copy;
}

sl_pruning sl_prune(const sl_cost_table *costs, const sl_stack_table *stacks, size_t kept)
{
    pruner work = {
        costs,
        stacks,
        sl_zeroed((size_t)stacks->stacks.count + 1, sizeof(stack_plan)),
        {sl_stack_table_new(stacks->texts), .costs = sl_cost_table_new(costs->period_ns)}};
    work.result.share = find_threshold(&work, kept);
    for (uint32_t id = 1; id <= stacks->stacks.count; id++) {
        const stack_plan *below = &work.plans[sl_stack_table_callers(stacks, id)];
        stack_plan *plan = &work.plans[id];
        plan->whole = plan->share > work.result.share ? id : below->whole;
        if (plan->whole == id)
            plan->copy = push_copy(&work, below->copy, id);
    }
    sl_cost_table_merge(&work.result.costs, costs, move_cell, &work);
    free(work.plans);
    return work.result;
}

void sl_pruning_free(sl_pruning *pruning)
{
    sl_stack_table_free(&pruning->stacks);
    sl_cost_table_free(&pruning->costs);
}
