#include "report/table.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "report/words.h"
#include "util/terminal.h"

enum {
    /* A name keeps this much room on even the narrowest terminal. */
    NAME_ROOM_MIN = 24,
    PROGRAM_ROOM = 32,
};

static void print_processes(const sl_profile *profile, FILE *out)
{
    const sl_process *first = sl_profile_process(profile, 0);
    uint64_t longest_ns = 0;
    bool has_one_runtime = true;
    for (size_t i = 0; i < profile->processes.count; i++) {
        const sl_process *process = sl_profile_process(profile, i);
        uint64_t end_ns = sl_profile_offset_ns(profile, process) + process->wall_ns;
        longest_ns = end_ns > longest_ns ? end_ns : longest_ns;
        has_one_runtime &= strcmp(process->runtime, first->runtime) == 0;
    }
    if (profile->processes.count == 1) {
        sl_terminal_put_end(out, sl_shorten_path(first->program), PROGRAM_ROOM);
        fprintf(out, "%spid %" PRIu32, *first->program ? ", " : "", first->pid);
    } else {
        fputs(sl_format_counted((double)profile->processes.count, "process").text, out);
        if (profile->runs > 1)
            fprintf(out, " from %zu separate runs", profile->runs);
    }
    fputs(", ", out);
    sl_terminal_put(out, has_one_runtime ? first->runtime : "several runtimes");
    fprintf(out, ": %s, %s\n", sl_format_duration((double)longest_ns).text,
            sl_format_counted(profile->gc.collections, "GC").text);
}

void sl_table_print_heading(const sl_report *report, FILE *out)
{
    const sl_profile *profile = &report->profile;
    print_processes(profile, out);
    if (report->query.only_thread) {
        fputs("Rows are only of the thread ", out);
        sl_terminal_put(out, report->query.only_thread);
        fputc('\n', out);
    }
    if (profile->is_estimated && report->view->subject == SL_OF_OBJECTS)
        fputs("Sampled estimates; +- is the 95% interval. Rare big objects can be missed.\n", out);
    for (size_t i = 0; i < profile->warnings.count; i++) {
        fputs("warning: ", out);
        sl_terminal_put(out, *(char **)sl_vector_at(&profile->warnings, i));
        fputc('\n', out);
    }
}

void sl_table_print_total(const sl_report *report, const sl_ranking *ranking, const char *title,
                          FILE *out)
{
    const sl_figures *total = &ranking->total;
    fprintf(out, "%s: %s in %s", title, sl_format_bytes(total->amount.bytes).text,
            sl_format_counted(total->amount.objects, "object").text);
    if (report->profile.is_estimated && ranking->rows.count > 0)
        fprintf(out, " %s", sl_word_error(total, ranking->query.sorts_by_objects).text);
    if (ranking->query.only_class) {
        fputs(" of class ", out);
        sl_terminal_put(out, ranking->query.only_class);
    }
    if (ranking->query.match)
        fputs(", in the rows that match", out);
}

/* ---- Columns ---- */

typedef struct {
    const sl_report *report;
    const sl_ranking *ranking;
    FILE *out;
    int objects_width;
    size_t used;
} line;

static void put_cell(line *row_line, int width, const char *text)
{
    int written = fprintf(row_line->out, " %*s", width, text);
    row_line->used += written > 0 ? (size_t)written : 0;
}

static void put_lifetimes(line *row_line, const sl_row *row)
{
    for (size_t group = 0; group <= SL_AGE_GROUPS; group++) {
        bool is_dead = group < SL_AGE_GROUPS;
        if (!row) {
            put_cell(row_line, 5, is_dead ? sl_age_groups[group].name : "live");
            continue;
        }
        double objects = is_dead ? row->figures.died[group] : row->figures.live_objects;
        sl_short_text share = sl_format_percent(objects / row->figures.amount.objects);
        put_cell(row_line, 5, objects > 0 ? share.text : "-");
    }
}

static void put_objects(line *row_line, const sl_row *row)
{
    const sl_query *query = &row_line->ranking->query;
    const sl_figures *figures = row ? &row->figures : &row_line->ranking->total;
    put_cell(row_line, 9, row ? sl_format_bytes(figures->amount.bytes).text : "bytes");
    put_cell(row_line, row_line->objects_width,
             row ? sl_format_count(figures->amount.objects).text : "objects");
    if (row_line->report->profile.is_estimated)
        put_cell(row_line, 6, row ? sl_word_error(figures, query->sorts_by_objects).text : "error");
    if (row_line->report->view->shows_lifetimes)
        put_lifetimes(row_line, row);
}

static void put_collections(line *row_line, const sl_row *row)
{
    put_cell(row_line, 9, row ? sl_format_duration(row->figures.pause_ns).text : "paused");
    put_cell(row_line, 8, row ? sl_format_count(row->figures.collections).text : "GCs");
    put_cell(row_line, 6, row ? sl_format_count(row->figures.full_collections).text : "major");
}

static void put_compilations(line *row_line, const sl_row *row)
{
    put_cell(row_line, 9, row ? sl_format_duration(row->figures.time.self_ns).text : "time");
    put_cell(row_line, 8, row ? sl_format_count(row->figures.time.samples).text : "compiled");
}

/* Shares are of all the time, also among the rows that match. */
static void put_time(line *row_line, const sl_row *row)
{
    double all_ns = row_line->report->profile.time.all.total_ns;
    const sl_time_figures *time = row ? &row->figures.time : &row_line->ranking->total.time;
    put_cell(row_line, 6, row ? sl_format_part(time->self_ns, all_ns).text : "self");
    put_cell(row_line, 8, row ? sl_format_duration(time->self_ns).text : "");
    put_cell(row_line, 7, row ? sl_format_part(time->total_ns, all_ns).text : "total");
    put_cell(row_line, 8, row ? sl_format_duration(time->total_ns).text : "");
    for (size_t state = 0;
         row_line->ranking->query.key == SL_KEY_THREAD && state < SL_THREAD_STATES; state++) {
        sl_short_text part = sl_format_part(time->state_ns[state], time->total_ns);
        if (row_line->report->profile.time.all.state_ns[state] > 0)
            put_cell(row_line, 9, row ? part.text : sl_word_state((sl_thread_state)state));
    }
}

/* With no row, these are the headings. */
static void put_figures(line *row_line, const sl_row *row)
{
    const sl_ranking *ranking = row_line->ranking;
    const sl_query *query = &ranking->query;
    sl_short_text share = sl_format_percent(row ? sl_ranking_share(ranking, row) : 0);
    if (query->subject == SL_OF_TIME)
        put_time(row_line, row);
    else
        put_cell(row_line, 5, row ? share.text : "share");
    if (query->subject == SL_OF_COLLECTIONS)
        put_collections(row_line, row);
    if (query->subject == SL_OF_COMPILATIONS)
        put_compilations(row_line, row);
    if (query->subject == SL_OF_OBJECTS)
        put_objects(row_line, row);
    if (query->splits_by_path && query->key != SL_KEY_PATH) {
        const char *path = row ? sl_ranking_text(ranking, row->key.path) : "path";
        put_cell(row_line, strlen(path) < 8 ? 8 - (int)strlen(path) : 0, "");
        row_line->used += sl_terminal_put(row_line->out, path);
    }
    put_cell(row_line, 0, "");
    if (sl_key_is_code(query->key))
        put_cell(row_line, -7, row ? sl_word_code(row->code) : "code");
    put_cell(row_line, 0, "");
}

/* Drops the namespace, and then the class, until the method fits. Gives "" if it never does. */
static const char *fit_method(const char *method, size_t room)
{
    while (strlen(method) > room && strstr(method, "::"))
        method = strstr(method, "::") + 2;
    while (strlen(method) > room && strpbrk(method + 1, "#.")) {
        method = strpbrk(method + 1, "#.");
        /* What has another dot is a namespace's or class's. */
        method += method[1] != '.' && strchr(method + 1, '.');
    }
    return strlen(method) > room ? "" : method;
}

static bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

static void put_name(const line *row_line, const sl_row *row, size_t width)
{
    const sl_ranking *ranking = row_line->ranking;
    size_t room = width > row_line->used + NAME_ROOM_MIN ? width - row_line->used : NAME_ROOM_MIN;
    char *name = sl_short_name(ranking, row);
    size_t written = sl_terminal_put_end(row_line->out, name, width ? room : 0) + 2;
    const char *method =
        ranking->query.key == SL_KEY_SITE ? sl_ranking_text(ranking, row->method) : "";
    if (width)
        method = fit_method(method, room > written ? room - written : 0);
    if (*method && !ends_with(name, method)) {
        fputs("  ", row_line->out);
        sl_terminal_put(row_line->out, method);
    }
    free(name);
}

static line start_line(const sl_report *report, const sl_ranking *ranking, FILE *out)
{
    int digits = (int)strlen(sl_format_count(ranking->total.amount.objects).text);
    return (line){report, ranking, out, 1 + (digits > 7 ? digits : 7), 0};
}

void sl_table_print_rows(const sl_report *report, const sl_ranking *ranking, size_t width,
                         FILE *out)
{
    for (size_t i = 0; i < sl_report_rows_shown(report, ranking); i++) {
        line row_line = start_line(report, ranking, out);
        put_figures(&row_line, sl_ranking_row(ranking, i));
        put_name(&row_line, sl_ranking_row(ranking, i), width);
        fputc('\n', out);
    }
}

void sl_table_print_columns(const sl_report *report, const sl_ranking *ranking, FILE *out)
{
    if (ranking->rows.count == 0)
        return;
    line headings = start_line(report, ranking, out);
    put_figures(&headings, NULL);
    fprintf(out, "%s\n", sl_key_names[ranking->query.key]);
}

void sl_table_print_hidden(size_t hidden, FILE *out)
{
    if (hidden > 0)
        fprintf(out, "and %s; --top 0 shows all\n",
                sl_format_counted((double)hidden, "more row").text);
}

void sl_table_print_whole(const sl_report *report, FILE *out)
{
    const sl_ranking *ranking = sl_profile_ranking(&report->profile, 0);
    size_t hidden = ranking->rows.count - sl_report_rows_shown(report, ranking);
    sl_table_print_columns(report, ranking, out);
    sl_table_print_rows(report, ranking, sl_terminal_width(out), out);
    sl_table_print_hidden(hidden, out);
}

void sl_table_view_print(const sl_report *report, FILE *out)
{
    sl_table_print_heading(report, out);
    fputc('\n', out);
    sl_table_print_total(report, sl_profile_ranking(&report->profile, 0), report->view->title, out);
    fputc('\n', out);
    sl_table_print_whole(report, out);
    if (report->view->footnote)
        fprintf(out, "\n%s\n", report->view->footnote);
}
