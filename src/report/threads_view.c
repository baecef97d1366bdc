#include "report/threads_view.h"

#include <inttypes.h>
#include <stdlib.h>

#include "report/table.h"
#include "report/time_view.h"
#include "report/words.h"
#include "util/alloc.h"
#include "util/terminal.h"

static void print_title(const sl_profile *profile, size_t index, FILE *out)
{
    const sl_timed_thread *thread = sl_time_profile_thread(&profile->time, index);
    const sl_time_figures *figures = &thread->figures;
    fprintf(out, "\nThread %zu (", index + 1);
    if (profile->processes.count > 1)
        fprintf(out, "pid %" PRIu32 ", ", thread->pid);
    fprintf(out, "tid %" PRIu64 "): ", thread->life.native_id);
    sl_terminal_put(out, sl_time_profile_text(&profile->time, thread->name));
    fprintf(
        out, "\n  %s, mean %s a sample, %s in all; run time %s%s\n",
        sl_format_counted(figures->samples, "sample").text,
        sl_format_duration(figures->samples > 0 ? figures->total_ns / figures->samples : 0).text,
        sl_format_duration(figures->total_ns).text,
        sl_format_duration((double)(thread->life.end_ns - thread->life.start_ns)).text,
        thread->life.has_ended ? ", finished" : "");
    if (figures->total_ns <= 0)
        return;
    fputs("  ", out);
    sl_time_view_print_states(figures, out);
}

static void print_row(const sl_ranking *ranking, const sl_row *row, double thread_ns, FILE *out)
{
    const sl_time_figures *time = &row->figures.time;
    fprintf(out, " %7s %9s %7s  ", sl_format_part(time->self_ns, thread_ns).text,
            sl_format_count(time->samples).text, sl_format_part(time->total_ns, thread_ns).text);
    char *name = sl_short_name(ranking, row);
    sl_terminal_put(out, name);
    free(name);
    fputc('\n', out);
}

/* `next` links each row to its thread's next one. Places count from 1. */
static void print_rows(const sl_report *report, size_t place, const size_t *next, double thread_ns,
                       FILE *out)
{
    const sl_ranking *ranking = sl_profile_ranking(&report->profile, 0);
    size_t hidden = 0;
    if (place)
        fprintf(out, " %7s %9s %7s  %s\n", "self", "samples", "total",
                sl_key_names[ranking->query.key]);
    for (size_t rank = 0; place; place = next[place], rank++) {
        if (!report->top || rank < report->top)
            print_row(ranking, sl_ranking_row(ranking, place - 1), thread_ns, out);
        else
            hidden++;
    }
    sl_table_print_hidden(hidden, out);
}

static void print(const sl_report *report, FILE *out)
{
    const sl_time_profile *time = &report->profile.time;
    const sl_ranking *ranking = sl_profile_ranking(&report->profile, 0);
    sl_table_print_heading(report, out);
    if (sl_time_profile_is_empty(time))
        return;
    fputc('\n', out);
    sl_time_view_print_total(time, out);
    size_t *first = sl_zeroed(time->threads.count + 1, sizeof *first);
    size_t *next = sl_zeroed(ranking->rows.count + 1, sizeof *next);
    for (size_t place = ranking->rows.count; place > 0; place--) {
        uint32_t thread = sl_ranking_row(ranking, place - 1)->key.path;
        next[place] = first[thread];
        first[thread] = place;
    }
    for (size_t i = 0; i < time->threads.count; i++) {
        print_title(&report->profile, i, out);
        print_rows(report, first[i], next, sl_time_profile_thread(time, i)->figures.total_ns, out);
    }
    free(next);
    free(first);
}

const sl_view sl_threads_view = {
    .name = "threads",
    .question = "the same for each thread on its own",
    .default_key = SL_KEY_METHOD,
    .default_top = 25,
    .subject = SL_OF_TIME,
    .splits_by_thread = true,
    .print = print,
};
