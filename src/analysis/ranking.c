#include "analysis/ranking.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"

sl_ranking sl_ranking_new(sl_query query)
{
    return (sl_ranking){.query = query,
                        .labels = sl_labels_new(),
                        .open_rows = SL_TABLE_OF(sl_row, sl_row_key),
                        .rows = SL_VECTOR_OF(sl_row)};
}

void sl_ranking_free(sl_ranking *ranking)
{
    sl_labels_free(&ranking->labels);
    sl_table_free(&ranking->open_rows);
    sl_vector_free(&ranking->rows);
}

void sl_figures_add(sl_figures *sum, const sl_figures *figures)
{
    sl_amount_add(&sum->amount, figures->amount);
    sl_amount_add(&sum->variance, figures->variance);
    sum->collections += figures->collections;
    sum->full_collections += figures->full_collections;
    sum->pause_ns += figures->pause_ns;
    sl_time_figures_add(&sum->time, &figures->time);
    sum->live_objects += figures->live_objects;
    for (size_t group = 0; group < SL_AGE_GROUPS; group++)
        sum->died[group] += figures->died[group];
}

/* Rows are of one subject, and the others' figures are 0. */
double sl_figures_size(const sl_figures *figures)
{
    return figures->amount.bytes + figures->pause_ns + figures->time.self_ns;
}

static double number_of(const sl_figures *figures)
{
    return figures->amount.objects + figures->collections + figures->time.total_ns;
}

static bool is_wanted(const sl_ranking *ranking, const sl_row *row)
{
    /* A sample's time can round to nothing, and the total must count it still. */
    bool has_own_figures = sl_figures_size(&row->figures) > 0 || row->figures.time.samples > 0;
    if (!has_own_figures && number_of(&row->figures) <= 0)
        return false;
    /* Every stack's callers would be a row too. */
    if (!has_own_figures && ranking->query.subject == SL_OF_TIME &&
        ranking->query.key == SL_KEY_STACK)
        return false;
    if (!ranking->query.match)
        return true;
    char *name = sl_ranking_name(ranking, row);
    /* Text shows a library's files from its root, and people match what they see. */
    bool has_root = ranking->query.key != SL_KEY_METHOD && ranking->query.key != SL_KEY_GEM &&
                    row->root_size < strlen(name);
    bool matches =
        regexec(ranking->query.match, name, 0, NULL, 0) == 0 ||
        (has_root && regexec(ranking->query.match, name + row->root_size, 0, NULL, 0) == 0);
    free(name);
    return matches;
}

static int descending(double left, double right)
{
    return (left < right) - (left > right);
}

static int compare_by_bytes(const void *left_row, const void *right_row)
{
    const sl_row *left = left_row;
    const sl_row *right = right_row;
    int order = descending(sl_figures_size(&left->figures), sl_figures_size(&right->figures));
    if (!order)
        order = descending(number_of(&left->figures), number_of(&right->figures));
    if (!order)
        order = descending(right->key.label, left->key.label);
    return order ? order : descending(right->key.path, left->key.path);
}

static int compare_by_objects(const void *left_row, const void *right_row)
{
    const sl_row *left = left_row;
    const sl_row *right = right_row;
    int order = descending(number_of(&left->figures), number_of(&right->figures));
    return order ? order : compare_by_bytes(left, right);
}

void sl_ranking_finish(sl_ranking *ranking)
{
    for (uint32_t id = 1; id <= sl_table_last_id(&ranking->open_rows); id++) {
        const sl_row *row = sl_table_entry(&ranking->open_rows, id);
        if (!is_wanted(ranking, row))
            continue;
        sl_need(sl_vector_push(&ranking->rows, row));
        sl_figures_add(&ranking->total, &row->figures);
    }
    if (!ranking->query.match) {
        sl_amount *variance = &ranking->total.variance;
        *variance = (sl_amount){fmax(variance->objects + ranking->covariance.objects, 0),
                                fmax(variance->bytes + ranking->covariance.bytes, 0)};
    }
    /* Rows' total times overlap. */
    ranking->total.time.total_ns = ranking->total.time.self_ns;
    sl_table_free(&ranking->open_rows);
    sl_vector_sort(&ranking->rows,
                   ranking->query.sorts_by_objects ? compare_by_objects : compare_by_bytes);
}

char *sl_ranking_name(const sl_ranking *ranking, const sl_row *row)
{
    return sl_labels_spell(&ranking->labels, ranking->query.key, row->key.label);
}

const char *sl_ranking_text(const sl_ranking *ranking, uint32_t label)
{
    return sl_string_set_at(&ranking->labels.texts, label);
}

double sl_ranking_share(const sl_ranking *ranking, const sl_row *row)
{
    double (*part_of)(const sl_figures *) =
        ranking->query.sorts_by_objects ? number_of : sl_figures_size;
    return part_of(&ranking->total) > 0 ? part_of(&row->figures) / part_of(&ranking->total) : 0;
}

sl_amount sl_figures_error(const sl_figures *figures)
{
    static const double standard_errors = 1.96;
    return (sl_amount){standard_errors * sqrt(figures->variance.objects),
                       standard_errors * sqrt(figures->variance.bytes)};
}
