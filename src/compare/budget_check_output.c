/* A budget check as text and as JSON. */
#include "compare/budget_check.h"

#include "report/json.h"
#include "report/table.h"
#include "util/terminal.h"

/* Bytes are in full as well, since a figure that is just over would round to its limit. */
static void print_amount(const sl_verdict *verdict, double amount, FILE *out)
{
    sl_unit unit = sl_figure_unit(verdict->limit->figure);
    if (unit == SL_UNIT_NANOSECONDS)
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
    if (verdict->requests > 0)
        fprintf(out, " for each of %s", sl_format_count(verdict->requests).text);
    if (verdict->is_over) {
        fputs(", over by ", out);
        print_amount(verdict, verdict->value - verdict->limit->most, out);
    }
    fputs(verdict->is_close ? " (the limit is within the error)\n" : "\n", out);
}

void sl_budget_check_print(const sl_budget_check *check, uint32_t top, FILE *out)
{
    sl_table_print_heading(&check->profile, check->lead, out);
    if (sl_profile_has_errors(&check->profile, check->lead))
        fputs("A limit is held against the estimate itself.\n", out);
    fputc('\n', out);
    for (size_t i = 0; i < check->verdicts.count; i++) {
        const sl_verdict *verdict = sl_vector_at(&check->verdicts, i);
        print_verdict(verdict, out);
        if (!verdict->is_over)
            continue;
        sl_table_print(&check->profile, verdict->sites, top, out);
        if (i + 1 < check->verdicts.count)
            fputc('\n', out);
    }
    sl_short_text limits = sl_format_counted((double)check->verdicts.count, "limit");
    if (check->failures)
        fprintf(out, "\nOver budget: %zu of %s\n", check->failures, limits.text);
    else
        fprintf(out, "\nWithin budget: %s\n", limits.text);
}

static void put_verdict(sl_json_writer *json, const sl_profile *profile, const sl_verdict *verdict,
                        uint32_t top)
{
    const sl_limit *limit = verdict->limit;
    sl_json_open(json, NULL, '{');
    sl_json_amount(json, "line", (double)limit->line);
    sl_json_text(json, "text", limit->text);
    sl_json_text(json, "figure", sl_budget_figures[limit->figure].name);
    for (sl_scope scope = 0; scope < SL_SCOPE_COUNT; scope++) {
        if (limit->names[scope])
            sl_json_text(json, sl_scope_names[scope], limit->names[scope]);
    }
    if (limit->is_per_request)
        sl_json_amount(json, "count", verdict->requests);
    sl_json_amount(json, "limit", limit->most);
    sl_json_amount(json, "value", verdict->value);
    sl_json_amount(json, "error", verdict->error);
    sl_json_bool(json, "ok", !verdict->is_over);
    sl_json_bool(json, "within_error", verdict->is_close);
    sl_json_bool(json, "absent", verdict->is_absent);
    sl_json_open(json, "sites", '[');
    for (size_t i = 0; verdict->is_over && i < sl_rows_shown(verdict->sites->rows.count, top);
         i++) {
        sl_json_open(json, NULL, '{');
        sl_json_put_row(json, profile, verdict->sites, sl_ranking_row(verdict->sites, i));
        sl_json_close(json, '}');
    }
    sl_json_close(json, ']');
    sl_json_close(json, '}');
}

void sl_budget_check_print_json(const sl_budget_check *check, uint32_t top, FILE *out)
{
    sl_json_writer json = sl_json_begin_report(out, "check");
    sl_json_bool(&json, "ok", check->failures == 0);
    sl_json_bool(&json, "estimated", sl_profile_samples_objects(&check->profile));
    sl_json_put_range(&json, &check->profile.filter);
    sl_json_texts(&json, "warnings", &check->profile.warnings);
    sl_json_put_processes(&json, &check->profile);
    sl_json_open(&json, "limits", '[');
    SL_FOR_EACH (const sl_verdict, verdict, &check->verdicts)
        put_verdict(&json, &check->profile, verdict, top);
    sl_json_close(&json, ']');
    sl_json_end(&json);
}
