#include "report/time_view.h"

#include "report/table.h"
#include "report/words.h"
#include "util/terminal.h"

/* Smaller calls are left out of the tree, unless all rows are asked for. */
static const double least_share_in_tree = 0.005;

void sl_time_view_print_states(const sl_time_figures *figures, FILE *out)
{
    const char *separator = "";
    for (sl_thread_state state = 0; state <= SL_STATE_BLOCKED; state++) {
        if (figures->state_ns[state] <= 0)
            continue;
        fprintf(out, "%s%s %s", separator, sl_word_state(state),
                sl_format_percent(figures->state_ns[state] / figures->total_ns).text);
        separator = ", ";
    }
    fputc('\n', out);
}

static void print_jit_total(const sl_time_profile *time, FILE *out)
{
    fprintf(out, "JIT: compiled %s in %s\n", sl_format_counted(time->jit.methods, "method").text,
            sl_format_duration(time->jit.duration_ns).text);
}

void sl_time_view_print_total(const sl_time_profile *time, FILE *out)
{
    const char *mode = time->has_mode[SL_TIME_WALL] ? "Wall" : "CPU";
    fprintf(out, "%s time: %s in %s of %s%s", mode, sl_format_duration(time->all.total_ns).text,
            sl_format_counted(time->all.samples, "sample").text,
            sl_format_counted((double)time->threads.count, "thread").text,
            time->all.total_ns > 0 ? "; " : "");
    sl_time_view_print_states(&time->all, out);
    if (time->has_allocation_hooks && time->all.total_ns > 0)
        fprintf(out,
                "At least %s of that is Slotlight's own, most of which --alloc off leaves out.\n",
                sl_format_duration(time->all.state_ns[SL_STATE_PROFILER]).text);
    if (time->jit.methods > 0 || time->jit.duration_ns > 0)
        print_jit_total(time, out);
}

static void print_method(const sl_report *report, const sl_call *call, FILE *out)
{
    const sl_ranking *stacks = sl_profile_ranking(&report->profile, report->stacks);
    sl_terminal_put(out, sl_ranking_text(stacks, call->method));
    fputc('\n', out);
}

static void print_neighbours(const sl_report *report, const char *title, const sl_vector *calls,
                             FILE *out)
{
    size_t shown = report->top && report->top < calls->count ? report->top : calls->count;
    if (shown > 0)
        fprintf(out, "\n%s\n", title);
    for (size_t i = 0; i < shown; i++) {
        const sl_call *call = sl_vector_at(calls, i);
        fprintf(out, " %6s %8s  ",
                sl_format_part(call->total_ns, report->calls.focus.total_ns).text,
                sl_format_duration(call->total_ns).text);
        print_method(report, call, out);
    }
    sl_table_print_hidden(calls->count - shown, out);
}

static void print_focus(const sl_report *report, FILE *out)
{
    const sl_call *focus = &report->calls.focus;
    double all_ns = report->profile.time.all.total_ns;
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
    double all_ns = report->profile.time.all.total_ns;
    double root_ns = report->focus ? report->calls.focus.total_ns : all_ns;
    size_t hidden = 0;
    if (nodes->count > 0)
        fprintf(out, "\n %6s %8s %7s  method\n", "total", "", "self");
    for (size_t i = 0; i < nodes->count; i++) {
        const sl_call *call = sl_vector_at(nodes, i);
        if (report->top && call->total_ns < root_ns * least_share_in_tree) {
            hidden++;
            continue;
        }
        fprintf(out, " %6s %8s %7s  ", sl_format_part(call->total_ns, all_ns).text,
                sl_format_duration(call->total_ns).text,
                sl_format_part(call->self_ns, all_ns).text);
        print_indent(call->depth, out);
        print_method(report, call, out);
    }
    sl_table_print_hidden(hidden, out);
}

static void print(const sl_report *report, FILE *out)
{
    sl_table_print_heading(report, out);
    if (sl_time_profile_is_empty(&report->profile.time))
        return;
    fputc('\n', out);
    sl_time_view_print_total(&report->profile.time, out);
    if (report->focus)
        print_focus(report, out);
    if (report->wants_tree)
        print_tree(report, out);
    if (!report->stacks)
        sl_table_print_whole(report, out);
}

const sl_view sl_time_view = {
    .name = "time",
    .question = "where the CPU or wall time goes",
    .default_key = SL_KEY_METHOD,
    .default_top = 20,
    .subject = SL_OF_TIME,
    .print = print,
};

static void print_jit(const sl_report *report, FILE *out)
{
    sl_table_print_heading(report, out);
    fputc('\n', out);
    print_jit_total(&report->profile.time, out);
    sl_table_print_whole(report, out);
}

const sl_view sl_jit_view = {
    .name = "jit",
    .question = "which methods the JIT spends its time on",
    .default_key = SL_KEY_METHOD,
    .default_top = 20,
    .subject = SL_OF_COMPILATIONS,
    .print = print_jit,
};
