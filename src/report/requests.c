#include "report/requests.h"

#include "report/table.h"
#include "util/terminal.h"

typedef struct {
    const sl_label_costs *costs;
    double size;
} row;

typedef struct {
    bool has_mean[SL_EACH_FIGURES];
    bool has_worst[SL_EACH_FIGURES];
} columns;

static int compare_rows(const void *left_row, const void *right_row)
{
    const row *left = left_row;
    const row *right = right_row;
    int order = sl_descending(left->size, right->size);
    return order ? order : sl_descending(right->costs->label, left->costs->label);
}

/* The most of a class is not known, since requests count all their objects. */
static double worst_of(const sl_profile *profile, const sl_label_costs *costs,
                       sl_request_figure figure)
{
    return figure == SL_EACH_OBJECTS && profile->filter.class_name ? 0
                                                                   : costs->figures[figure].most;
}

static sl_vector list_rows(const sl_profile *profile, const regex_t *match, columns *shown)
{
    sl_vector rows = SL_VECTOR_OF(row);
    sl_request_figure order = sl_profile_has_objects(profile) ? SL_EACH_BYTES : SL_EACH_WALL;
    SL_FOR_EACH (const sl_label_costs, costs, &profile->requests.labels.entries) {
        if (costs->count == 0 ||
            (match && regexec(match, sl_profile_text(profile, costs->label), 0, NULL, 0) != 0))
            continue;
        sl_append(&rows, &(row){costs, sl_label_mean(costs, order)});
        for (sl_request_figure figure = 0; figure < SL_EACH_FIGURES; figure++) {
            shown->has_mean[figure] |= costs->figures[figure].count > 0;
            shown->has_worst[figure] |= worst_of(profile, costs, figure) > 0;
        }
    }
    sl_vector_sort(&rows, compare_rows);
    return rows;
}

static void print_cell(sl_request_figure figure, bool is_known, double value, FILE *out)
{
    fprintf(out, " %9s",
            is_known ? sl_format_mean(sl_request_figures[figure].unit, value).text : "-");
}

static void print_row(const sl_profile *profile, const sl_label_costs *costs, const columns *shown,
                      FILE *out)
{
    fprintf(out, " %9s", sl_format_count(costs->count).text);
    for (sl_request_figure figure = 0; figure < SL_EACH_FIGURES; figure++) {
        double worst = worst_of(profile, costs, figure);
        if (shown->has_mean[figure])
            print_cell(figure, costs->figures[figure].count > 0, sl_label_mean(costs, figure), out);
        if (shown->has_worst[figure])
            print_cell(figure, worst > 0, worst, out);
    }
    fputs("  ", out);
    sl_terminal_put(out, sl_profile_text(profile, costs->label));
    fputc('\n', out);
}

void sl_requests_print(const sl_profile *profile, const regex_t *match, uint32_t top, FILE *out)
{
    columns shown = {0};
    sl_vector rows = list_rows(profile, match, &shown);
    if (rows.count == 0)
        return;
    fprintf(out, "\nFor each request, job or test, on average and at the worst%s\n %9s",
            sl_profile_samples_objects(profile) ? "; objects and bytes are estimates" : "",
            "count");
    for (sl_request_figure figure = 0; figure < SL_EACH_FIGURES; figure++) {
        if (shown.has_mean[figure])
            fprintf(out, " %9s", sl_request_figures[figure].heading);
        if (shown.has_worst[figure])
            fprintf(out, " %9s", "worst");
    }
    fputs("  label\n", out);
    for (size_t i = 0; i < sl_rows_shown(rows.count, top); i++)
        print_row(profile, ((const row *)sl_vector_at(&rows, i))->costs, &shown, out);
    sl_table_print_hidden(rows.count, top, out);
    sl_vector_free(&rows);
}

void sl_json_put_requests(sl_json_writer *json, const sl_profile *profile, uint32_t label)
{
    const sl_label_costs *costs = sl_requests_of(&profile->requests, label);
    sl_json_amount(json, "count", costs ? costs->count : 0);
    if (!costs)
        return;
    sl_json_open(json, "per_request", '{');
    for (sl_request_figure figure = 0; figure < SL_EACH_FIGURES; figure++) {
        if (costs->figures[figure].count > 0)
            sl_json_fraction(json, sl_request_figures[figure].field, sl_label_mean(costs, figure));
    }
    sl_json_close(json, '}');
    sl_json_open(json, "worst", '{');
    for (sl_request_figure figure = 0; figure < SL_EACH_FIGURES; figure++) {
        if (worst_of(profile, costs, figure) > 0)
            sl_json_amount(json, sl_request_figures[figure].field, costs->figures[figure].most);
    }
    sl_json_close(json, '}');
}
