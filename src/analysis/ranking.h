/* A query, and its answer over any number of cost tables: rows by a key, biggest first. */
#ifndef SL_ANALYSIS_RANKING_H
#define SL_ANALYSIS_RANKING_H

#include "analysis/cost_table.h"
#include "analysis/filter.h"

/* What else parts the rows that have one name. */
typedef enum {
    SL_SPLIT_NONE,
    SL_SPLIT_BY_PATH,
    SL_SPLIT_BY_THREAD,
    SL_SPLIT_BY_SITE,
} sl_split;

typedef struct {
    const sl_measure *measure;
    sl_key key;
    bool to_app;
    sl_split split;
    sl_quantity order; /* where rows have totals, SL_COUNT stands for those */

    sl_filter scope;      /* for its cells, beyond the filter that the tables were made with */
    const regex_t *match; /* for its rows, which keep all that they called; or NULL */
} sl_query;

typedef struct {
    sl_amount amount;
    sl_amount variance;         /* 0 unless it is an estimate */
    double total;               /* its size with what it called, once however often it recurses */
    double parts[SL_PARTS_MAX]; /* of the measure; where rows have totals, they are of those */
} sl_figures;

typedef struct {
    uint32_t name;
    uint32_t split; /* the cells' path, thread or name of a site, or 0 */
} sl_row_key;

typedef struct {
    sl_row_key key;
    sl_figures figures;
    uint32_t frame; /* that of its biggest cell, if the key is code */
    uint32_t stack; /* that of its biggest cell */
    uint32_t id;    /* in the order of first appearance */
    double biggest;
    uint64_t last_walk;
} sl_row;

typedef struct {
    sl_query query;
    sl_namer namer;
    sl_namer sites; /* for SL_SPLIT_BY_SITE */
    sl_cell_filter scope;
    sl_table open_rows;
    sl_amount covariance; /* what the variance of the total has beyond those of the rows */
    uint64_t walks;       /* down stacks, for totals */

    /* Set by `sl_ranking_finish`. */
    sl_vector rows; /* sl_row */
    sl_figures total;
} sl_ranking;

/* Has a filter's `match` test the names of a query's rows. Mostly the filter does that, cell by
 * cell. But a row with a total needs its callees whatever they are called, so then the query takes
 * it over.
 */
sl_query sl_query_with_match(sl_query query, sl_filter *filter);

/* `stacks` is the table that the cells refer to. It must outlive the ranking. */
sl_ranking sl_ranking_new(sl_query query, const sl_stack_table *stacks);

/* Adds a table's costs. Returns the id of each cell's row in `open_rows`, or 0 for none, in an
 * array that the caller frees. */
uint32_t *sl_ranking_add(sl_ranking *ranking, const sl_cost_table *costs);

void sl_ranking_finish(sl_ranking *ranking);
void sl_ranking_free(sl_ranking *ranking);

/* A row's name, in full or with a short path. The caller frees it. */
char *sl_ranking_name(const sl_ranking *ranking, const sl_row *row);
char *sl_ranking_short_name(const sl_ranking *ranking, const sl_row *row);

/* The text of an id, such as a row's path or a frame's method. */
const char *sl_ranking_text(const sl_ranking *ranking, uint32_t text);

/* The frame that describes a row whose key is code. */
const sl_code_frame *sl_ranking_frame(const sl_ranking *ranking, const sl_row *row);

/* The method that holds a row's line. */
const char *sl_ranking_method(const sl_ranking *ranking, const sl_row *row);

/* The row's part of the total, in what the rows are sorted by. */
double sl_ranking_share(const sl_ranking *ranking, const sl_row *row);

void sl_figures_add(sl_figures *sum, const sl_figures *figures);

/* The figures of one cell, with no callees. */
sl_figures sl_figures_of(const sl_cell *cell, const sl_cost_sum *sum);

/* The figure that `sl_measure_quantity` names. */
double sl_figures_value(const sl_measure *measure, const sl_figures *figures, sl_quantity quantity);

/* Half the width of the 95% confidence interval. */
sl_amount sl_error_of(sl_amount variance);

static inline const sl_row *sl_ranking_row(const sl_ranking *ranking, size_t index)
{
    return sl_vector_at(&ranking->rows, index);
}

/* The key that the rows are named by, where "class" may be that of the code. */
static inline sl_key sl_ranking_key(const sl_ranking *ranking)
{
    return ranking->namer.grouping.key;
}

#endif
