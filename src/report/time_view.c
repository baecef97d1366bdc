#include "report/time_view.h"

#include "report/calls.h"
#include "report/table.h"
#include "report/time_json.h"

void sl_time_view_ask(sl_report *report)
{
    const sl_measure *jit = &sl_measures[SL_MEASURE_JIT];
    if (sl_filter_applies_to(&report->profile.filter, jit))
        report->profile.measures |= sl_measure_bit(jit);
    /* These rows have a column of waits, which needs that measure's warning. */
    if (report->query.key == SL_KEY_THREAD || report->query.key == SL_KEY_LABEL)
        report->profile.measures |= sl_measure_bit(&sl_measures[SL_MEASURE_GVL]);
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

static void print(const sl_report *report, FILE *out)
{
    sl_table_print_heading(&report->profile, report->view->measure, out);
    if (!sl_profile_has_time(&report->profile))
        return;
    fputc('\n', out);
    sl_time_view_print_total(&report->profile, out);
    sl_calls_print(report, out);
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
    .has_calls = true,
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
