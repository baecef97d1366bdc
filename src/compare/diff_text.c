/* A diff in the terminal. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "compare/diff_output.h"
#include "report/table.h"
#include "report/words.h"
#include "util/terminal.h"

enum {
    CELL = 10,
    NAME_ROOM_MIN = 24,
};

static const struct {
    const char *name;
    sl_short_text (*spell)(double);
} columns[][SL_DIFF_FIGURES] = {
    [SL_OF_OBJECTS] = {{"bytes", sl_format_bytes}, {"objects", sl_format_count}},
    [SL_OF_COLLECTIONS] = {{"paused", sl_format_duration}, {"GCs", sl_format_count}},
    [SL_OF_TIME] = {{"self", sl_format_duration}, {"total", sl_format_duration}},
};

static const char *name_of(const sl_diff *diff, sl_diff_figure figure)
{
    return columns[diff->reports->view->subject][figure].name;
}

static sl_short_text spell(const sl_diff *diff, sl_diff_figure figure, const char *sign,
                           double value)
{
    sl_short_text digits = columns[diff->reports->view->subject][figure].spell(fabs(value));
    sl_short_text spelled;
    snprintf(spelled.text, sizeof spelled.text, "%.2s%.40s", value < 0 ? "-" : sign, digits.text);
    return value == 0 ? (sl_short_text){"0"} : spelled;
}

static void print_sides(const sl_diff *diff, FILE *out)
{
    for (size_t side = 0; side < SL_SIDES; side++) {
        /* Without the notes that the diff has for both. */
        sl_report bare = diff->reports[side];
        bare.profile.warnings.count = 0;
        bare.profile.is_estimated = false;
        fputs(side == SL_BEFORE ? "Before: " : "After:  ", out);
        sl_table_print_heading(&bare, out);
    }
    for (size_t i = 0; i < diff->warnings.count; i++) {
        fputs("warning: ", out);
        sl_terminal_put(out, *(char **)sl_vector_at(&diff->warnings, i));
        fputc('\n', out);
    }
}

static void print_totals(const sl_diff *diff, FILE *out)
{
    const sl_report *report = diff->reports;
    bool is_time = report->view->subject == SL_OF_TIME;
    fprintf(out, "\n%s", sl_diff_title(diff));
    if (report->query.only_class) {
        fputs(", of class ", out);
        sl_terminal_put(out, report->query.only_class);
    }
    fputc('\n', out);
    for (sl_diff_figure figure = is_time; figure < SL_DIFF_FIGURES; figure++) {
        const sl_change *total = &diff->total.changes[figure];
        fprintf(out, "  %-8s %s -> %s: %s", name_of(diff, figure),
                spell(diff, figure, "", total->values[SL_BEFORE]).text,
                spell(diff, figure, "", total->values[SL_AFTER]).text,
                total->change == 0 ? "no change" : spell(diff, figure, "+", total->change).text);
        if (total->error > 0)
            fprintf(out, " %s", spell(diff, figure, "+-", total->error).text);
        if (total->change != 0 && total->values[SL_BEFORE] > 0)
            fprintf(out, " (%+.1f%%)", 100 * total->change / total->values[SL_BEFORE]);
        fputs(total->is_within_error ? ", within the error\n" : "\n", out);
    }
    fputc('\n', out);
}

static void print_name(const sl_diff *diff, const sl_diff_row *row, size_t room, FILE *out)
{
    size_t side = sl_diff_naming_side(row);
    const sl_ranking *ranking = sl_diff_ranking(diff, side);
    const sl_row *named = row->rows[side];
    if (!named)
        return;
    char *name = sl_short_name(ranking, named);
    size_t used = sl_terminal_put_end(out, name, room) + 2;
    const char *method =
        ranking->query.key == SL_KEY_SITE ? sl_ranking_text(ranking, named->method) : "";
    if (*method && !strstr(name, method) && (!room || used + strlen(method) <= room)) {
        fputs("  ", out);
        sl_terminal_put(out, method);
    }
    free(name);
}

/* With no row, these are the headings. */
static void print_row(const sl_diff *diff, const sl_diff_row *row, int count_width, FILE *out)
{
    sl_diff_figure order = diff->order;
    const sl_change *changes = row ? row->changes : diff->total.changes;
    int width = order == SL_DIFF_SIZE ? CELL : count_width;
    int used =
        fprintf(out, " %*s", width,
                row ? spell(diff, order, "+", changes[order].change).text : name_of(diff, order));
    if (diff->is_estimated)
        used += fprintf(out, "%c %*s", row && changes[order].is_within_error ? '~' : ' ', width,
                        row ? spell(diff, order, "+-", changes[order].error).text : "error");
    for (size_t side = 0; side < SL_SIDES; side++) {
        sl_short_text value = spell(diff, order, "", changes[order].values[side]);
        used += fprintf(out, " %*s", width - 1,
                        !row              ? sl_side_names[side]
                        : row->rows[side] ? value.text
                                          : "-");
    }
    used += fprintf(out, " %*s  ", order == SL_DIFF_SIZE ? count_width : CELL,
                    row ? spell(diff, !order, "+", changes[!order].change).text
                        : name_of(diff, !order));
    int room = (int)sl_terminal_width(out);
    if (room)
        room = room - used > NAME_ROOM_MIN ? room - used : NAME_ROOM_MIN;
    if (row)
        print_name(diff, row, (size_t)room, out);
    else
        fputs(sl_key_names[diff->reports->query.key], out);
    fputc('\n', out);
}

void sl_diff_print(const sl_diff *diff, uint32_t top, FILE *out)
{
    print_sides(diff, out);
    print_totals(diff, out);
    if (diff->rows.count == 0) {
        fputs("No differences.\n", out);
        return;
    }
    const double *totals = diff->total.changes[SL_DIFF_NUMBER].values;
    sl_short_text widest =
        spell(diff, SL_DIFF_NUMBER, "+-", fmax(totals[SL_BEFORE], totals[SL_AFTER]));
    int count_width = (int)fmax((double)strlen(widest.text), CELL - 1);
    const sl_diff_row *rows = diff->rows.items;
    if (rows->changes[diff->order].is_within_error)
        fputs("Every difference is within the error.\n", out);
    print_row(diff, NULL, count_width, out);
    for (size_t i = 0; i < sl_diff_rows_shown(diff, top); i++)
        print_row(diff, &rows[i], count_width, out);
    sl_table_print_hidden(diff->rows.count - sl_diff_rows_shown(diff, top), out);
    if (diff->is_estimated)
        fputs("\nThese are estimates. +- is the 95% interval, and ~ marks a change within it.\n",
              out);
    if (diff->reports->view->subject != SL_OF_OBJECTS)
        fputs(diff->is_estimated ? "Times also differ between runs of the same code.\n"
                                 : "\nPauses differ between runs of the same code too.\n",
              out);
}
