#include "analysis/ranking.h"

#include <math.h>

sl_query sl_query_with_match(sl_query query, sl_filter *filter)
{
    filter->match_key = query.key;
    filter->match_to_app = query.to_app;
    if (query.measure->subject->has_totals) {
        query.match = filter->match;
        filter->match = NULL;
    }
    return query;
}

sl_ranking sl_ranking_new(sl_query query, const sl_stack_table *stacks)
{
    return (sl_ranking){
        .query = query,
        .namer = sl_namer_new(stacks, sl_grouping_of(query.measure, query.key, query.to_app)),
        .sites = sl_namer_new(stacks, sl_grouping_of(query.measure, SL_KEY_SITE, query.to_app)),
        .scope = sl_cell_filter_new(&query.scope, query.measure, stacks),
        .open_rows = SL_TABLE_OF(sl_row, sl_row_key),
        .rows = SL_VECTOR_OF(sl_row)};
}

void sl_ranking_free(sl_ranking *ranking)
{
    sl_namer_free(&ranking->namer);
    sl_namer_free(&ranking->sites);
    sl_cell_filter_free(&ranking->scope);
    sl_table_free(&ranking->open_rows);
    sl_vector_free(&ranking->rows);
}

/* ---- Figures ---- */

void sl_figures_add(sl_figures *sum, const sl_figures *figures)
{
    sl_amount_add(&sum->amount, figures->amount);
    sl_amount_add(&sum->variance, figures->variance);
    sum->total += figures->total;
    for (size_t part = 0; part < SL_PARTS_MAX; part++)
        sum->parts[part] += figures->parts[part];
}

sl_figures sl_figures_of(const sl_cell *cell, const sl_cost_sum *sum)
{
    sl_figures figures = {sum->amount, sum->variance, .total = sum->amount.size};
    if (cell->part)
        figures.parts[cell->part - 1] = sum->part_value;
    return figures;
}

double sl_figures_value(const sl_measure *measure, const sl_figures *figures, sl_quantity quantity)
{
    return quantity == SL_COUNT && measure->subject->has_totals
               ? figures->total
               : sl_amount_of(figures->amount, quantity);
}

sl_amount sl_error_of(sl_amount variance)
{
    static const double standard_errors = 1.96;
    return (sl_amount){standard_errors * sqrt(fmax(variance.size, 0)),
                       standard_errors * sqrt(fmax(variance.count, 0))};
}

/* ---- Grouping ---- */

/* Returns the id of the row. It gets the figures of one walk once, however often the stack passes
 * through it. */
static uint32_t charge(sl_ranking *ranking, const sl_cell *cell, const sl_figures *figures)
{
    sl_row_name name = sl_namer_name(&ranking->namer, cell);
    sl_row_key key = {name.id, 0};
    if (ranking->query.split == SL_SPLIT_BY_SITE)
        key.split = sl_namer_name(&ranking->sites, cell).id;
    else if (ranking->query.split != SL_SPLIT_NONE)
        key.split = ranking->query.split == SL_SPLIT_BY_PATH ? cell->path : cell->thread;
    uint32_t id = sl_intern(&ranking->open_rows, &key);
    sl_row *row = sl_table_entry(&ranking->open_rows, id);
    if (row->last_walk == ranking->walks)
        return id;
    sl_figures_add(&row->figures, figures);
    if (!row->id || figures->amount.size > row->biggest) {
        row->biggest = figures->amount.size;
        row->frame = name.frame;
        row->stack = cell->stack;
    }
    row->id = id;
    row->last_walk = ranking->walks;
    return id;
}

static bool is_charged_to_app(const sl_stack_table *stacks, uint32_t stack)
{
    return sl_stack_table_top(stacks, sl_stack_table_stack(stacks, stack)->app)->kind ==
           SL_CODE_APP;
}

/* With `to_app`, what the user's code did is not added to the libraries that called it. */
static void charge_callers(sl_ranking *ranking, sl_cell cell, sl_figures figures)
{
    const sl_stack_table *stacks = ranking->namer.methods.source;
    bool stays_in_app = ranking->query.to_app && is_charged_to_app(stacks, cell.stack);
    figures.amount = (sl_amount){0, 0};
    while ((cell.stack = sl_stack_table_callers(stacks, cell.stack)) &&
           (!stays_in_app || is_charged_to_app(stacks, cell.stack)))
        charge(ranking, &cell, &figures);
}

uint32_t *sl_ranking_add(sl_ranking *ranking, const sl_cost_table *costs)
{
    sl_key key = sl_ranking_key(ranking);
    bool has_callers =
        ranking->query.measure->subject->has_totals && (sl_key_is_code(key) || key == SL_KEY_STACK);
    sl_cost_sum *sums = sl_cost_table_sums(costs, ranking->query.measure);
    uint32_t *rows = sl_zeroed((size_t)costs->cells.count + 1, sizeof *rows);
    for (uint32_t id = 1; id <= costs->cells.count; id++) {
        const sl_cell *cell = sl_cost_table_cell(costs, id);
        if (sl_cost_sum_is_empty(&sums[id]) || !sl_cell_filter_keeps(&ranking->scope, cell))
            continue;
        sl_figures figures = sl_figures_of(cell, &sums[id]);
        ranking->walks++;
        rows[id] = charge(ranking, cell, &figures);
        if (has_callers)
            charge_callers(ranking, *cell, figures);
    }
    free(sums);
    return rows;
}

/* ---- Sorting ---- */

static sl_row_name name_of(const sl_row *row)
{
    return (sl_row_name){row->key.name, row->frame};
}

/* A row that shrank is kept, so that the total is the same under every key. */
static bool is_wanted(const sl_ranking *ranking, const sl_row *row)
{
    const sl_figures *figures = &row->figures;
    /* By stack, each of a stack's callers would be a row too. */
    bool has_callees = figures->total != 0 && sl_ranking_key(ranking) != SL_KEY_STACK;
    return (figures->amount.size != 0 || figures->amount.count != 0 || has_callees) &&
           (!ranking->query.match ||
            sl_name_matches(&ranking->namer, name_of(row), ranking->query.match));
}

static int compare_rows(const void *left_row, const void *right_row, void *context)
{
    const sl_query *query = context;
    const sl_row *left = left_row;
    const sl_row *right = right_row;
    int order = 0;
    for (sl_quantity i = 0; !order && i < SL_QUANTITIES; i++) {
        sl_quantity quantity = (query->order + i) % SL_QUANTITIES;
        order = sl_descending(sl_figures_value(query->measure, &left->figures, quantity),
                              sl_figures_value(query->measure, &right->figures, quantity));
    }
    return order ? order : sl_descending(right->id, left->id);
}

void sl_ranking_finish(sl_ranking *ranking)
{
    SL_FOR_EACH (const sl_row, row, &ranking->open_rows.entries) {
        if (is_wanted(ranking, row)) {
            sl_append(&ranking->rows, row);
            sl_figures_add(&ranking->total, &row->figures);
        } else if (!ranking->query.match) {
            /* Its gains and losses cancel, but their errors don't. */
            sl_amount_add(&ranking->total.variance, row->figures.variance);
        }
    }
    sl_amount_add(&ranking->total.variance, ranking->covariance);
    /* Rows' totals overlap. */
    ranking->total.total = ranking->total.amount.size;
    sl_table_free(&ranking->open_rows);
    if (ranking->rows.count > 0)
        qsort_r(ranking->rows.items, ranking->rows.count, sizeof(sl_row), compare_rows,
                &ranking->query);
}

/* ---- Rows ---- */

char *sl_ranking_name(const sl_ranking *ranking, const sl_row *row)
{
    return sl_namer_spell(&ranking->namer, name_of(row));
}

char *sl_ranking_short_name(const sl_ranking *ranking, const sl_row *row)
{
    return sl_namer_spell_short(&ranking->namer, name_of(row));
}

const char *sl_ranking_text(const sl_ranking *ranking, uint32_t text)
{
    return sl_text_at(ranking->namer.methods.source->texts, text);
}

const sl_code_frame *sl_ranking_frame(const sl_ranking *ranking, const sl_row *row)
{
    return sl_stack_table_frame(ranking->namer.methods.source, row->frame);
}

const char *sl_ranking_method(const sl_ranking *ranking, const sl_row *row)
{
    return sl_ranking_text(ranking, sl_ranking_frame(ranking, row)->method);
}

double sl_ranking_share(const sl_ranking *ranking, const sl_row *row)
{
    const sl_query *query = &ranking->query;
    double whole = sl_figures_value(query->measure, &ranking->total, query->order);
    return whole > 0 ? sl_figures_value(query->measure, &row->figures, query->order) / whole : 0;
}
