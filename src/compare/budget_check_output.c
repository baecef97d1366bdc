/* An check as text and as JSON. */
#include "compare/budget_check.h"

#include "report/json_output.h"
#include "report/table.h"
#include "report/words.h"
#include "util/terminal.h"

/* Bytes are in full as well, since a figure that is just over would round to its limit. */
static void print_amount(const sl_verdict *verdict, double amount, FILE *out)
{
    sl_unit unit = sl_figure_unit(verdict->limit->figure);
    if (unit == SL_UNIT_NS)
        fprintf(out, "%.3f ms", amount / 1e6);
    else
        fprintf(out, "%s%s", sl_format_count(amount).text, unit == SL_UNIT_BYTES ? " B" : "");
}

static void print_verdict(const sl_verdict *verdict, FILE *out)
{
    fprintf(out, "%-4s  line %zu: ", verdict->is_over ? "OVER" : "ok", verdict->limit->line);
    sl_terminal_put(out, verdict->limit->text);
    fputs(verdict->is_absent ? "  -> absent, so " : "  -> ", out);
    print_amount(verdict, verdict->value, out);
    if (verdict->error > 0) {
        fputs(" +-", out);
        print_amount(verdict, verdict->error, out);
    }
    if (verdict->is_over) {
        fputs(", over by ", out);
        print_amount(verdict, verdict->value - verdict->limit->most, out);
    }
    fputs(verdict->is_close ? " (the limit is within the error)\n" : "\n", out);
}

void sl_budget_check_print(const sl_budget_check *check, uint32_t top, FILE *out)
{
    sl_report shown = check->report;
    shown.top = top;
    sl_table_print_heading(&shown, out);
    if (shown.profile.is_estimated && shown.view->subject == SL_OF_OBJECTS)
        fputs("A limit is held against the estimate itself.\n", out);
    fputc('\n', out);
    for (size_t i = 0; i < check->verdicts.count; i++) {
        const sl_verdict *verdict = sl_vector_at(&check->verdicts, i);
        const sl_ranking *sites = &verdict->sites;
        print_verdict(verdict, out);
        if (!verdict->is_over)
            continue;
        sl_table_print_columns(&shown, sites, out);
        sl_table_print_rows(&shown, sites, sl_terminal_width(out), out);
        sl_table_print_hidden(sites->rows.count - sl_report_rows_shown(&shown, sites), out);
        if (i + 1 < check->verdicts.count)
            fputc('\n', out);
    }
    sl_short_text limits = sl_format_counted((double)check->verdicts.count, "limit");
    if (check->failures)
        fprintf(out, "\nOver budget: %zu of %s\n", check->failures, limits.text);
    else
        fprintf(out, "\nWithin budget: %s\n", limits.text);
}

#if SL_HAVE_JSON_C

#include "report/json.h"
#include "report/json_fields.h"

static void put_site(json_object *object, const sl_ranking *sites, const sl_row *row)
{
    put_owned_text(object, "name", sl_ranking_name(sites, row));
    put_text(object, "method", sl_ranking_text(sites, row->method));
    if (sites->query.subject == SL_OF_COLLECTIONS) {
        put_count(object, "collections", row->figures.collections);
        put_count(object, "pause_ns", row->figures.pause_ns);
        return;
    }
    put_count(object, "objects", row->figures.amount.objects);
    put_count(object, "bytes", row->figures.amount.bytes);
    sl_amount error = sl_figures_error(&row->figures);
    if (error.objects > 0) {
        put_count(object, "objects_error", error.objects);
        put_count(object, "bytes_error", error.bytes);
    }
}

static void put_verdict(json_object *object, const sl_verdict *verdict, uint32_t top)
{
    const sl_limit *limit = verdict->limit;
    put_count(object, "line", (double)limit->line);
    put_text(object, "text", limit->text);
    put_text(object, "figure", sl_figure_names[limit->figure]);
    for (sl_scope scope = 0; scope < SL_SCOPE_COUNT; scope++) {
        if (limit->names[scope])
            put_text(object, sl_scope_names[scope], limit->names[scope]);
    }
    put_count(object, "limit", limit->most);
    put_count(object, "value", verdict->value);
    put_count(object, "error", verdict->error);
    put(object, "ok", json_object_new_boolean(!verdict->is_over));
    put(object, "within_error", json_object_new_boolean(verdict->is_close));
    put(object, "absent", json_object_new_boolean(verdict->is_absent));
    json_object *sites = put(object, "sites", json_object_new_array());
    for (size_t i = 0; verdict->is_over && i < verdict->sites.rows.count && (!top || i < top); i++)
        put_site(append(sites, json_object_new_object()), &verdict->sites,
                 sl_ranking_row(&verdict->sites, i));
}

bool sl_budget_check_print_json(const sl_budget_check *check, uint32_t top, FILE *out)
{
    json_object *root = sl_json_begin("check");
    json_object *report = sl_json_of_report(&check->report);
    put(root, "ok", json_object_new_boolean(check->failures == 0));
    put(root, "estimated", json_object_new_boolean(check->report.profile.is_estimated));
    put(root, "warnings", json_object_get(json_object_object_get(report, "warnings")));
    put(root, "processes", json_object_get(json_object_object_get(report, "processes")));
    json_object_put(report);
    json_object *limits = put(root, "limits", json_object_new_array());
    for (size_t i = 0; i < check->verdicts.count; i++)
        put_verdict(append(limits, json_object_new_object()), sl_vector_at(&check->verdicts, i),
                    top);
    return sl_json_end(root, out);
}

#else

bool sl_budget_check_print_json(const sl_budget_check *check, uint32_t top, FILE *out)
{
    (void)check, (void)top;
    return sl_json_end(NULL, out);
}

#endif
