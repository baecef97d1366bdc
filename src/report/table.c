#include "report/table.h"

#include <inttypes.h>

#include "util/terminal.h"

enum {
    /* A name keeps this much room on even the narrowest terminal. */
    NAME_ROOM_MIN = 24,
    TITLE_ROOM = 32,
};

void sl_table_print_processes(const sl_profile *profile, FILE *out)
{
    const sl_process *first = sl_profile_process(profile, 0);
    size_t collections = 0;
    bool has_one_runtime = true;
    SL_FOR_EACH (const sl_process, process, &profile->processes) {
        collections += process->own_collections;
        has_one_runtime &= strcmp(process->runtime, first->runtime) == 0;
    }
    if (profile->processes.count == 1) {
        bool has_title = strcmp(first->title, first->runtime) != 0;
        sl_terminal_put_end(out, has_title ? first->title : "", TITLE_ROOM);
        fprintf(out, "%spid %" PRIu32, has_title ? ", " : "", first->pid);
    } else {
        fputs(sl_format_counted((double)profile->processes.count, "process").text, out);
        if (profile->runs > 1)
            fprintf(out, " from %zu separate runs", profile->runs);
    }
    fputs(", ", out);
    sl_terminal_put(out, has_one_runtime ? first->runtime : "several runtimes");
    fprintf(out, ": %s, %s\n",
            sl_format_duration((double)(profile->span.to_ns - profile->span.from_ns)).text,
            sl_format_counted((double)collections, "GC").text);
}

void sl_table_print_filter(const sl_filter *filter, FILE *out)
{
    char *kept = sl_filter_describe(&(sl_filter){
        .has_range = filter->has_range, filter->range, .thread = filter->thread, filter->label});
    if (*kept) {
        fputs("Rows are only of ", out);
        sl_terminal_put(out, kept);
        fputc('\n', out);
    }
    free(kept);
}

void sl_table_print_warnings(const sl_vector *warnings, FILE *out)
{
    SL_FOR_EACH (char *, warning, warnings) {
        fputs("warning: ", out);
        sl_terminal_put(out, *warning);
        fputc('\n', out);
    }
}

void sl_table_print_heading(const sl_profile *profile, const sl_measure *measure, FILE *out)
{
    sl_table_print_processes(profile, out);
    sl_table_print_filter(&profile->filter, out);
    bool may_miss = false;
    SL_FOR_EACH (const sl_process, process, &profile->processes)
        may_miss |= process->may_miss_big_objects;
    if (measure->subject->mode == SL_MODE_NATIVE && sl_profile_has(profile, measure))
        fputs("Estimates from a sample of malloc's blocks; +- is the 95% interval.\n", out);
    else if (sl_profile_has_errors(profile, measure))
        fprintf(out, "Sampled estimates; +- is the 95%% interval.%s\n",
                may_miss && measure->subject->mode != SL_MODE_TIME
                    ? " Rare big objects can be missed."
                    : "");
    sl_table_print_warnings(&profile->warnings, out);
}

static sl_short_text format_error(const sl_ranking *ranking, const sl_figures *figures)
{
    sl_quantity order = ranking->query.order;
    return sl_format_error(sl_amount_of(sl_error_of(figures->variance), order),
                           sl_amount_of(figures->amount, order));
}

void sl_table_print_total(const sl_profile *profile, const sl_ranking *ranking, const char *title,
                          FILE *out)
{
    const sl_measure *measure = ranking->query.measure;
    const sl_amount *total = &ranking->total.amount;
    fprintf(out, "%s: %s in %s", title ? title : sl_filter_heading(&profile->filter, measure),
            sl_format_amount(measure->subject->quantities[SL_SIZE].unit, total->size).text,
            sl_format_counted(total->count, measure->subject->noun).text);
    if (sl_profile_has_errors(profile, measure) && ranking->rows.count > 0)
        fprintf(out, " %s", format_error(ranking, &ranking->total).text);
    if (profile->filter.class_name) {
        fputs(" of class ", out);
        sl_terminal_put(out, profile->filter.class_name);
    }
    if (profile->filter.match || ranking->query.match)
        fputs(", in the rows that match", out);
}

/* ---- Columns ---- */

/* With no row, a line is the columns' headings. */
typedef struct {
    const sl_profile *profile;
    const sl_ranking *ranking;
    const sl_row *row;
    FILE *out;
    size_t used;
} line;

static void put_text(line *at, int width, const char *text)
{
    int written = fprintf(at->out, " %*s", width, text);
    at->used += written > 0 ? (size_t)written : 0;
}

static void put_cell(line *at, int width, const char *heading, sl_short_text figure)
{
    put_text(at, width, at->row ? figure.text : heading);
}

static void put_amounts(line *at, const sl_figures *figures)
{
    const sl_measure *measure = at->ranking->query.measure;
    const sl_quantity_info *quantities = measure->subject->quantities;
    int digits = (int)strlen(sl_format_count(at->ranking->total.amount.count).text);
    put_cell(at, 5, "share",
             sl_format_percent(at->row ? sl_ranking_share(at->ranking, at->row) : 0));
    put_cell(at, 9, quantities[SL_SIZE].heading,
             sl_format_amount(quantities[SL_SIZE].unit, figures->amount.size));
    put_cell(at, 1 + (digits > 7 ? digits : 7), quantities[SL_COUNT].heading,
             sl_format_count(figures->amount.count));
    if (sl_profile_has_errors(at->profile, measure))
        put_cell(at, 6, "error", format_error(at->ranking, figures));
    for (size_t i = 0; i < SL_PARTS_MAX && measure->parts[i].heading; i++) {
        double part = figures->parts[i];
        if (measure->has_part_sizes && at->ranking->total.parts[i] <= 0)
            continue;
        if (measure->has_part_sizes)
            put_cell(at, 9, measure->parts[i].heading,
                     part > 0 ? sl_format_amount(quantities[SL_SIZE].unit, part)
                              : (sl_short_text){"-"});
        else if (measure->has_part_shares)
            put_cell(at, 5, measure->parts[i].heading,
                     part > 0 ? sl_format_percent(part / figures->amount.count)
                              : (sl_short_text){"-"});
        else
            put_cell(at, 6, measure->parts[i].heading, sl_format_count(part));
    }
}

/* Shares are of all that passes the filter, also among the rows that match. */
static void put_self_and_total(line *at, const sl_figures *figures)
{
    const sl_measure *measure = at->ranking->query.measure;
    const sl_figures *all = &at->profile->totals[sl_measure_index(measure)];
    const sl_quantity_info *self = &measure->subject->quantities[SL_SIZE];
    put_cell(at, 6, self->heading, sl_format_part(figures->amount.size, all->total));
    put_cell(at, 8, "", sl_format_amount(self->unit, figures->amount.size));
    put_cell(at, 7, sl_total_quantity.heading, sl_format_part(figures->total, all->total));
    put_cell(at, 8, "", sl_format_amount(self->unit, figures->total));
    sl_key key = sl_ranking_key(at->ranking);
    for (size_t i = 0; (key == SL_KEY_THREAD || key == SL_KEY_LABEL) && i < SL_PARTS_MAX; i++) {
        if (all->parts[i] > 0)
            put_cell(at, 9, measure->parts[i].heading,
                     sl_format_part(figures->parts[i], figures->total));
    }
}

static void put_figures(line *at)
{
    const sl_ranking *ranking = at->ranking;
    const sl_row *row = at->row;
    const sl_figures *figures = row ? &row->figures : &ranking->total;
    if (ranking->query.measure->subject->has_totals)
        put_self_and_total(at, figures);
    else
        put_amounts(at, figures);
    if (ranking->query.split == SL_SPLIT_BY_PATH && sl_ranking_key(ranking) != SL_KEY_PATH) {
        const char *path = row ? sl_ranking_text(ranking, row->key.split) : "path";
        put_text(at, strlen(path) < 8 ? 8 - (int)strlen(path) : 0, "");
        at->used += sl_terminal_put(at->out, path);
    }
    put_text(at, 0, "");
    if (sl_key_is_code(sl_ranking_key(ranking)))
        put_text(at, -7, row ? sl_code_kind_names[sl_ranking_frame(ranking, row)->kind] : "code");
    put_text(at, 0, "");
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

static void put_name(const line *at, size_t width)
{
    size_t room = width > at->used + NAME_ROOM_MIN ? width - at->used : NAME_ROOM_MIN;
    char *name = sl_ranking_short_name(at->ranking, at->row);
    size_t written = sl_terminal_put_name(at->out, name, width ? room : 0) + 2;
    const char *method =
        sl_ranking_key(at->ranking) == SL_KEY_SITE ? sl_ranking_method(at->ranking, at->row) : "";
    if (width)
        method = fit_method(method, room > written ? room - written : 0);
    if (*method && !ends_with(name, method)) {
        fputs("  ", at->out);
        sl_terminal_put(at->out, method);
    }
    free(name);
}

void sl_table_print_rows(const sl_profile *profile, const sl_ranking *ranking, uint32_t top,
                         size_t width, FILE *out)
{
    for (size_t i = 0; i < sl_rows_shown(ranking->rows.count, top); i++) {
        line at = {profile, ranking, sl_ranking_row(ranking, i), out, 0};
        put_figures(&at);
        put_name(&at, width);
        fputc('\n', out);
    }
}

void sl_table_print_columns(const sl_profile *profile, const sl_ranking *ranking, FILE *out)
{
    if (ranking->rows.count == 0)
        return;
    put_figures(&(line){profile, ranking, NULL, out, 0});
    fprintf(out, "%s\n", sl_key_names[ranking->query.key]);
}

void sl_table_print_hidden(size_t count, size_t top, FILE *out)
{
    size_t hidden = count - sl_rows_shown(count, top);
    if (hidden > 0)
        fprintf(out, "and %s; --top 0 shows all\n",
                sl_format_counted((double)hidden, "more row").text);
}

void sl_table_print(const sl_profile *profile, const sl_ranking *ranking, uint32_t top, FILE *out)
{
    sl_table_print_columns(profile, ranking, out);
    sl_table_print_rows(profile, ranking, top, sl_terminal_width(out), out);
    sl_table_print_hidden(ranking->rows.count, top, out);
}

void sl_table_print_section(const sl_profile *profile, const sl_ranking *ranking, const char *title,
                            uint32_t top, FILE *out)
{
    fputc('\n', out);
    sl_table_print_total(profile, ranking, title, out);
    fputc('\n', out);
    sl_table_print(profile, ranking, top, out);
}
