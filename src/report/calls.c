#include "report/calls.h"

#include "report/table.h"
#include "util/terminal.h"

/* Smaller calls are left out of the tree, unless all rows or those that match are asked for. */
static const double least_share_in_tree = 0.005;

static bool is_of_bytes(const sl_report *report)
{
    return report->view->measure->subject->quantities[SL_SIZE].unit == SL_UNIT_BYTES;
}

static sl_short_text format_size(const sl_report *report, double size)
{
    return is_of_bytes(report) ? sl_format_bytes(size) : sl_format_duration(size);
}

static void print_method(const sl_report *report, const sl_call *call, FILE *out)
{
    sl_terminal_put(out, sl_profile_text(&report->profile, call->method));
    fputc('\n', out);
}

static void print_neighbours(const sl_report *report, const char *title, const sl_vector *calls,
                             FILE *out)
{
    if (calls->count > 0)
        fprintf(out, "\n%s\n", title);
    for (size_t i = 0; i < sl_rows_shown(calls->count, report->top); i++) {
        const sl_call *call = sl_vector_at(calls, i);
        fprintf(out, " %6s %8s  ", sl_format_part(call->total, report->calls.focus.total).text,
                format_size(report, call->total).text);
        print_method(report, call, out);
    }
    sl_table_print_hidden(calls->count, report->top, out);
}

static void print_focus(const sl_report *report, FILE *out)
{
    const sl_call *focus = &report->calls.focus;
    double all = report->profile.totals[sl_measure_index(report->view->measure)].total;
    fputc('\n', out);
    sl_terminal_put(out, report->focus);
    if (focus->total <= 0) {
        fprintf(out, " is in no sample; give a whole name, as %s shows it\n",
                is_of_bytes(report) ? "--tree" : "--by method");
        return;
    }
    fprintf(out, ": total %s (%s), self %s (%s)\n", format_size(report, focus->total).text,
            sl_format_part(focus->total, all).text, format_size(report, focus->self).text,
            sl_format_part(focus->self, all).text);
    print_neighbours(report, "Called by", &report->calls.callers, out);
    print_neighbours(report, "Calls", &report->calls.callees, out);
}

/* Real stacks are too deep to indent all the way, so every so many levels become a number. */
static void print_indent(uint32_t depth, FILE *out)
{
    static const uint32_t widest = 32;
    if (depth >= widest)
        fprintf(out, "+%u ", (unsigned)(depth - depth % widest));
    fprintf(out, "%*s", (int)(depth % widest), "");
}

static void print_tree(const sl_report *report, FILE *out)
{
    const sl_vector *nodes = &report->calls.nodes;
    double all = report->profile.totals[sl_measure_index(report->view->measure)].total;
    double root = report->focus ? report->calls.focus.total : all;
    size_t hidden = 0;
    if (nodes->count > 0)
        fprintf(out, "\n %6s %8s %7s  method\n", "total", "", "self");
    for (size_t i = 0; i < nodes->count; i++) {
        const sl_call *call = sl_vector_at(nodes, i);
        if (report->top && !report->query.match && call->total < root * least_share_in_tree) {
            hidden++;
            continue;
        }
        fprintf(out, " %6s %8s %7s  ", sl_format_part(call->total, all).text,
                format_size(report, call->total).text, sl_format_part(call->self, all).text);
        print_indent(call->depth, out);
        print_method(report, call, out);
    }
    sl_table_print_hidden(nodes->count, nodes->count - hidden, out);
}

void sl_calls_print(const sl_report *report, FILE *out)
{
    if (report->focus)
        print_focus(report, out);
    if (report->wants_tree)
        print_tree(report, out);
}

static void put_call(sl_json_writer *json, const sl_report *report, const sl_call *call)
{
    sl_json_text(json, "name", sl_profile_text(&report->profile, call->method));
    sl_json_amount(json, is_of_bytes(report) ? "total_bytes" : "total_ns", call->total);
}

static void put_calls(sl_json_writer *json, const char *key, const sl_report *report,
                      const sl_vector *calls)
{
    sl_json_open(json, key, '[');
    SL_FOR_EACH (const sl_call, call, calls) {
        sl_json_open(json, NULL, '{');
        put_call(json, report, call);
        if (calls == &report->calls.nodes) {
            sl_json_amount(json, is_of_bytes(report) ? "self_bytes" : "self_ns", call->self);
            sl_json_integer(json, "depth", call->depth);
        }
        sl_json_close(json, '}');
    }
    sl_json_close(json, ']');
}

void sl_json_put_calls(sl_json_writer *json, const sl_report *report)
{
    if (report->focus) {
        sl_json_open(json, "focus", '{');
        put_call(json, report, &report->calls.focus);
        sl_json_amount(json, is_of_bytes(report) ? "self_bytes" : "self_ns",
                       report->calls.focus.self);
        put_calls(json, "callers", report, &report->calls.callers);
        put_calls(json, "callees", report, &report->calls.callees);
        sl_json_close(json, '}');
    }
    if (report->wants_tree)
        put_calls(json, "tree", report, &report->calls.nodes);
}
