#include "html/pruning.h"

typedef struct sl_stack_plan {
    uint32_t whole; /* the longest part of the stack that is kept whole */
    uint32_t copy;  /* in the new table */
} stack_plan;

/* ---- Shares ---- */

static bool has_rows(const sl_vector *tables, const sl_measure *measure)
{
    SL_FOR_EACH (const sl_packed_costs, table, tables) {
        if (table->rows[sl_measure_index(measure)].count > 0)
            return true;
    }
    return false;
}

static void raise_share(float *share, double part, double whole)
{
    if (whole > 0 && part / whole > *share)
        *share = (float)(part / whole);
}

sl_stack_shares sl_stack_shares_new(const sl_stack_table *stacks, const sl_vector *tables)
{
    uint32_t count = stacks->stacks.count;
    float *shares = sl_zeroed((size_t)count + 1, sizeof *shares);
    sl_amount *sums = sl_zeroed((size_t)count + 1, sizeof *sums);
    SL_FOR_EACH_MEASURE (measure) {
        if (!has_rows(tables, measure))
            continue;
        SL_FOR_EACH (const sl_packed_costs, table, tables)
            sl_packed_costs_weigh(table, measure, sums);
        for (uint32_t id = count; id > 0; id--)
            sl_amount_add(&sums[sl_stack_table_callers(stacks, id)], sums[id]);
        for (uint32_t id = 1; id <= count; id++) {
            raise_share(&shares[id], sums[id].size, sums[0].size);
            raise_share(&shares[id], sums[id].count, sums[0].count);
        }
        memset(sums, 0, ((size_t)count + 1) * sizeof *sums);
    }
    free(sums);
    return (sl_stack_shares){stacks, shares};
}

void sl_stack_shares_free(sl_stack_shares *shares)
{
    free(shares->shares);
}

/* The share that at most `kept` stacks are above. Positive floats are in the order of their bits,
 * so it is found by counting their upper halves, and then the lower halves under one of those. */
static float find_threshold(const sl_stack_shares *all, size_t kept)
{
    uint32_t found = 0;
    size_t above = 0;
    for (int shift = 16; shift >= 0; shift -= 16) {
        uint32_t *counts = sl_zeroed(1 << 16, sizeof *counts);
        for (uint32_t id = 1; id <= all->stacks->stacks.count; id++) {
            uint32_t bits = 0;
            memcpy(&bits, &all->shares[id], sizeof bits);
            counts[(uint16_t)(bits >> shift)] += shift || bits >> 16 == found >> 16;
        }
        uint32_t half = UINT16_MAX;
        for (; half > 0 && above + counts[half] <= kept; half--)
            above += counts[half];
        found |= half << shift;
        free(counts);
    }
    float threshold = 0;
    memcpy(&threshold, &found, sizeof threshold);
    return threshold;
}

/* ---- Copying ---- */

static uint32_t push_copy(sl_pruning *pruning, uint32_t callers, uint32_t stack)
{
    sl_stack_table *to = &pruning->stacks;
    return sl_stack_table_push(to, callers,
                               sl_intern(&to->frames, sl_stack_table_top(pruning->source, stack)));
}

sl_pruning sl_pruning_new(const sl_stack_shares *shares, size_t kept)
{
    const sl_stack_table *source = shares->stacks;
    sl_pruning pruning = {sl_stack_table_new(source->texts), .share = find_threshold(shares, kept),
                          source, sl_zeroed((size_t)source->stacks.count + 1, sizeof(stack_plan))};
    for (uint32_t id = 1; id <= source->stacks.count; id++) {
        const stack_plan *below = &pruning.plans[sl_stack_table_callers(source, id)];
        stack_plan *plan = &pruning.plans[id];
        plan->whole = shares->shares[id] > pruning.share ? id : below->whole;
        if (plan->whole == id)
            plan->copy = push_copy(&pruning, below->copy, id);
    }
    pruning.whole = pruning.stacks.stacks.count;
    return pruning;
}

static uint32_t shorten(sl_pruning *pruning, uint32_t id)
{
    sl_stack_table *to = &pruning->stacks;
    const sl_call_stack *stack = sl_stack_table_stack(pruning->source, id);
    uint32_t ends[] = {stack->app, stack->site, stack->gem, stack->function, id};
    uint32_t reached = pruning->plans[id].whole;
    uint32_t copy = pruning->plans[reached].copy;
    bool has_gap = false;
    for (size_t i = 0; i < SL_COUNT_OF(ends); i++) {
        if (ends[i] <= reached)
            continue;
        if (sl_stack_table_callers(pruning->source, ends[i]) != reached) {
            uint32_t gap = sl_stack_table_marker(to, sl_intern_text(to->texts, "(pruned)"));
            copy = sl_stack_table_push(to, copy, gap);
            has_gap = true;
        }
        copy = push_copy(pruning, copy, reached = ends[i]);
    }
    pruning->shortened += has_gap;
    return copy;
}

void sl_pruning_move_cell(void *pruning, sl_cell *cell)
{
    stack_plan *plan = &((sl_pruning *)pruning)->plans[cell->stack];
    if (!plan->copy)
        plan->copy = shorten(pruning, cell->stack);
    cell->stack = plan->copy;
}

void sl_pruning_free(sl_pruning *pruning)
{
    sl_stack_table_free(&pruning->stacks);
    free(pruning->plans);
    pruning->plans = NULL;
}
