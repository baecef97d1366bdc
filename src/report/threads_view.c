#include "report/threads_view.h"

#include <inttypes.h>

#include "report/json.h"
#include "report/table.h"
#include "report/time_json.h"
#include "report/time_view.h"
#include "util/terminal.h"

enum {
    HOLDERS_RANKING = 1,
    HOLDERS_SHOWN = 5,
};

static void ask(sl_report *report)
{
    sl_profile_ask(&report->profile, (sl_query){&sl_measures[SL_MEASURE_GVL], SL_KEY_SITE,
                                                .to_app = report->query.to_app});
    sl_time_view_ask(report);
}

static void print_title(const sl_profile *profile, uint32_t id, FILE *out)
{
    const sl_process_thread *thread = sl_symbols_thread(profile->symbols, id);
    const sl_figures *time = sl_profile_thread_time(profile, id);
    double samples = time->amount.count;
    fprintf(out, "\nThread %" PRIu32 " (", thread->number);
    if (profile->processes.count > 1)
        fprintf(out, "pid %" PRIu32 ", ", sl_profile_process(profile, thread->process)->pid);
    fprintf(out, "tid %" PRIu64 "): ", thread->life.native_id);
    sl_terminal_put(out, sl_profile_text(profile, thread->name));
    fprintf(out, "\n  %s, mean %s a sample, %s in all; run time %s%s\n",
            sl_format_counted(samples, "sample").text,
            sl_format_duration(samples > 0 ? time->total / samples : 0).text,
            sl_format_duration(time->total).text,
            sl_format_duration((double)(thread->life.end_ns - thread->life.start_ns)).text,
            thread->life.has_ended ? ", finished" : "");
    if (time->total <= 0)
        return;
    fputs("  ", out);
    sl_time_view_print_states(time, out);
}

static void print_row(const sl_ranking *ranking, const sl_row *row, double thread_ns, FILE *out)
{
    const sl_figures *time = &row->figures;
    fprintf(out, " %7s %9s %7s  ", sl_format_part(time->amount.size, thread_ns).text,
            sl_format_count(time->amount.count).text, sl_format_part(time->total, thread_ns).text);
    char *name = sl_ranking_short_name(ranking, row);
    sl_terminal_put(out, name);
    free(name);
    fputc('\n', out);
}

/* `next` links each row to its thread's next one. Places count from 1. */
static void print_rows(const sl_report *report, size_t place, const size_t *next, double thread_ns,
                       FILE *out)
{
    const sl_ranking *ranking = sl_profile_ranking(&report->profile, 0);
    size_t count = 0;
    if (place)
        fprintf(out, " %7s %9s %7s  %s\n", "self", "samples", "total",
                sl_key_names[ranking->query.key]);
    for (; place; place = next[place], count++) {
        if (!report->top || count < report->top)
            print_row(ranking, sl_ranking_row(ranking, place - 1), thread_ns, out);
    }
    sl_table_print_hidden(count, report->top, out);
}

static void print(const sl_report *report, FILE *out)
{
    const sl_profile *profile = &report->profile;
    const sl_ranking *ranking = sl_profile_ranking(profile, 0);
    sl_table_print_heading(profile, report->view->measure, out);
    if (!sl_profile_has_time(profile))
        return;
    fputc('\n', out);
    sl_time_view_print_total(profile, out);
    const sl_ranking *holders = sl_profile_ranking(profile, HOLDERS_RANKING);
    if (holders->rows.count > 0)
        sl_table_print_section(profile, holders, NULL,
                               report->top ? (uint32_t)sl_lesser_of(report->top, HOLDERS_SHOWN) : 0,
                               out);
    size_t *first = sl_zeroed(profile->symbols->threads.count + 1, sizeof *first);
    size_t *next = sl_zeroed(ranking->rows.count + 1, sizeof *next);
    for (size_t place = ranking->rows.count; place > 0; place--) {
        uint32_t thread = sl_ranking_row(ranking, place - 1)->key.split;
        next[place] = first[thread];
        first[thread] = place;
    }
    for (uint32_t id = 1; id <= profile->symbols->threads.count; id++) {
        if (!sl_symbols_thread(profile->symbols, id)->number)
            continue;
        print_title(profile, id, out);
        print_rows(report, first[id], next, sl_profile_thread_time(profile, id)->total, out);
    }
    free(next);
    free(first);
}

static void put_json(sl_json_writer *json, const sl_report *report)
{
    sl_json_put_time(json, report);
    sl_json_put_section(json, report, HOLDERS_RANKING);
}

const sl_view sl_threads_view = {
    .name = "threads",
    .question = "the same for each thread on its own",
    .measure = &sl_measures[SL_MEASURE_TIME],
    .default_key = SL_KEY_METHOD,
    .default_top = 25,
    .split = SL_SPLIT_BY_THREAD,
    .timeline_parts = SL_TIMELINE_SAMPLES | SL_TIMELINE_COMPILATIONS,
    .ask = ask,
    .print = print,
    .put_json = put_json,
};
