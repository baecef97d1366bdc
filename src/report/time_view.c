#include "report/time_view.h"

#include "report/table.h"
#include "report/time_json.h"
#include "util/terminal.h"

/* Smaller calls are left out of the tree, unless all rows or those that match are asked for. */
static const double least_share_in_tree = 0.005;

void sl_time_view_ask(sl_report *report)
{
    const sl_measure *jit = &sl_measures[SL_MEASURE_JIT];
    if (sl_filter_applies_to(&report->profile.filter, jit))
        report->profile.measures |= sl_measure_bit(jit);
}

void sl_time_view_print_states(const sl_figures *time, FILE *out)
{
    const char *separator = "";
    for (size_t state = 0; state < SL_THREAD_STATES; state++) {
        if (time->parts[state] <= 0)
            continue;
        fprintf(out, "%s%s %s", separator, sl_measures[SL_MEASURE_TIME].parts[state].heading,
                sl_format_percent(time->parts[state] / time->total).text);
        separator = ", ";
    }
    fputc('\n', out);
}

static void print_jit_total(const sl_profile *profile, FILE *out)
{
    sl_amount work = profile->totals[SL_MEASURE_JIT].amount;
    fprintf(out, "JIT: compiled %s in %s\n", sl_format_counted(work.count, "method").text,
            sl_format_duration(work.size).text);
}

void sl_time_view_print_total(const sl_profile *profile, FILE *out)
{
    const sl_figures *all = &profile->totals[SL_MEASURE_TIME];
    fprintf(out, "%s time: %s in %s of %s%s", profile->has_time_mode[SL_TIME_WALL] ? "Wall" : "CPU",
            sl_format_duration(all->total).text,
            sl_format_counted(all->amount.count, "sample").text,
            sl_format_counted(profile->symbols->sampled_threads, "thread").text,
            all->total > 0 ? "; " : "");
    sl_time_view_print_states(all, out);
    if (sl_profile_times_objects(profile) && all->total > 0)
        fprintf(out,
                "At least %s of that is Slotlight's own, most of which --alloc off leaves out.\n",
                sl_format_duration(all->parts[SL_STATE_PROFILER]).text);
    sl_amount work = profile->totals[SL_MEASURE_JIT].amount;
    if (work.count > 0 || work.size > 0)
        print_jit_total(profile, out);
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
        fprintf(out, " %6s %8s  ",
                sl_format_part(call->total_ns, report->calls.focus.total_ns).text,
                sl_format_duration(call->total_ns).text);
        print_method(report, call, out);
    }
    sl_table_print_hidden(calls->count, report->top, out);
}

static void print_focus(const sl_report *report, FILE *out)
{
    const sl_call *focus = &report->calls.focus;
    double all_ns = report->profile.totals[SL_MEASURE_TIME].total;
    fputc('\n', out);
    sl_terminal_put(out, report->focus);
    if (focus->total_ns <= 0) {
        fputs(" is in no sample; give a whole name, as --by method shows it\n", out);
        return;
    }
    fprintf(out, ": total %s (%s), self %s (%s)\n", sl_format_duration(focus->total_ns).text,
            sl_format_part(focus->total_ns, all_ns).text, sl_format_duration(focus->self_ns).text,
            sl_format_part(focus->self_ns, all_ns).text);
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
    double all_ns = report->profile.totals[SL_MEASURE_TIME].total;
    double root_ns = report->focus ? report->calls.focus.total_ns : all_ns;
    size_t hidden = 0;
    if (nodes->count > 0)
        fprintf(out, "\n %6s %8s %7s  method\n", "total", "", "self");
    for (size_t i = 0; i < nodes->count; i++) {
        const sl_call *call = sl_vector_at(nodes, i);
        if (report->top && !report->query.match && call->total_ns < root_ns * least_share_in_tree) {
            hidden++;
            continue;
        }
        fprintf(out, " %6s %8s %7s  ", sl_format_part(call->total_ns, all_ns).text,
                sl_format_duration(call->total_ns).text,
                sl_format_part(call->self_ns, all_ns).text);
        print_indent(call->depth, out);
        print_method(report, call, out);
    }
    sl_table_print_hidden(nodes->count, nodes->count - hidden, out);
}

static void print(const sl_report *report, FILE *out)
{
    sl_table_print_heading(&report->profile, report->view->measure, out);
    if (!sl_profile_has_time(&report->profile))
        return;
    fputc('\n', out);
    sl_time_view_print_total(&report->profile, out);
    if (report->focus)
        print_focus(report, out);
    if (report->wants_tree)
        print_tree(report, out);
    if (!report->stacks)
        sl_table_print(&report->profile, sl_profile_ranking(&report->profile, 0), report->top, out);
}

const sl_view sl_time_view = {
    .name = "time",
    .question = "where the CPU or wall time goes",
    .default_key = SL_KEY_METHOD,
    .default_top = 20,
    .measure = &sl_measures[SL_MEASURE_TIME],
    .timeline_parts = SL_TIMELINE_SAMPLES | SL_TIMELINE_COMPILATIONS,
    .ask = sl_time_view_ask,
    .print = print,
    .put_json = sl_json_put_time,
};

static void print_jit(const sl_report *report, FILE *out)
{
    sl_table_print_heading(&report->profile, report->view->measure, out);
    fputc('\n', out);
    print_jit_total(&report->profile, out);
    sl_table_print(&report->profile, sl_profile_ranking(&report->profile, 0), report->top, out);
}

const sl_view sl_jit_view = {
    .name = "jit",
    .question = "which methods the JIT spends its time on",
    .default_key = SL_KEY_METHOD,
    .default_top = 20,
    .measure = &sl_measures[SL_MEASURE_JIT],
    .print = print_jit,
};
