/* A diff in the terminal. */
#include <math.h>

#include "compare/diff.h"
#include "report/table.h"
#include "util/terminal.h"

enum {
    CELL = 10,
    NAME_ROOM_MIN = 24,
};

static const char *name_of(const sl_diff *diff, sl_quantity quantity)
{
    return sl_measure_quantity(diff->query.measure, quantity)->heading;
}

static sl_short_text spell(const sl_diff *diff, sl_quantity quantity, const char *sign,
                           double value)
{
    sl_short_text digits =
        sl_format_mean(sl_measure_quantity(diff->query.measure, quantity)->unit, fabs(value));
    sl_short_text spelled;
    snprintf(spelled.text, sizeof spelled.text, "%.2s%.40s", value < 0 ? "-" : sign, digits.text);
    return value == 0 ? (sl_short_text){"0"} : spelled;
}

static void print_sides(const sl_diff *diff, FILE *out)
{
    for (size_t side = 0; side < SL_SIDES; side++) {
        fputs(side == SL_BEFORE ? "Before: " : "After:  ", out);
        sl_table_print_processes(&diff->profiles[side], out);
    }
    sl_table_print_filter(&diff->profiles->filter, out);
    sl_table_print_warnings(&diff->warnings, out);
}

static void print_totals(const sl_diff *diff, FILE *out)
{
    const sl_filter *filter = &diff->profiles->filter;
    fprintf(out, "\n%s", sl_filter_heading(filter, diff->query.measure));
    if (filter->class_name) {
        fputs(", of class ", out);
        sl_terminal_put(out, filter->class_name);
    }
    if (sl_diff_ranking(diff, SL_AFTER)->query.match || filter->match)
        fputs(", in the rows that match", out);
    /* All labels' totals depend on their mix, and on work that has no label. */
    bool is_mean = diff->is_by_request && filter->label;
    fputs(is_mean ? ", for each request\n" : "\n", out);
    if (diff->is_by_request)
        fprintf(out, "  requests %s -> %s\n", sl_format_count(diff->total.requests[SL_BEFORE]).text,
                sl_format_count(diff->total.requests[SL_AFTER]).text);
    /* The sum of all rows' own time is the total time too. */
    for (sl_quantity quantity = diff->query.measure->subject->has_totals; quantity < SL_QUANTITIES;
         quantity++) {
        const sl_change *total = &(is_mean ? diff->total.each : diff->total.changes)[quantity];
        fprintf(out, "  %-8s %s -> %s: %s", name_of(diff, quantity),
                spell(diff, quantity, "", total->values[SL_BEFORE]).text,
                spell(diff, quantity, "", total->values[SL_AFTER]).text,
                total->change == 0 ? "no change" : spell(diff, quantity, "+", total->change).text);
        if (total->error > 0)
            fprintf(out, " %s", spell(diff, quantity, "+-", total->error).text);
        if (total->change != 0 && total->values[SL_BEFORE] > 0)
            fprintf(out, " (%+.1f%%)", 100 * total->change / total->values[SL_BEFORE]);
        fputs(total->is_within_error ? ", within the error\n" : "\n", out);
    }
    fputs(diff->is_by_request && !is_mean ? "\nFor each request, job or test\n" : "\n", out);
}

static void print_name(const sl_diff *diff, const sl_diff_row *row, size_t room, FILE *out)
{
    size_t side = sl_diff_naming_side(row);
    const sl_ranking *ranking = sl_diff_ranking(diff, side);
    const sl_row *named = row->rows[side];
    char *name = sl_ranking_short_name(ranking, named);
    size_t used = sl_terminal_put_name(out, name, room) + 2;
    const char *method =
        sl_ranking_key(ranking) == SL_KEY_SITE ? sl_ranking_method(ranking, named) : "";
    if (*method && !strstr(name, method) && (!room || used + strlen(method) <= room)) {
        fputs("  ", out);
        sl_terminal_put(out, method);
    }
    free(name);
}

/* With no row, these are the headings. */
static void print_row(const sl_diff *diff, const sl_diff_row *row, int count_width, FILE *out)
{
    sl_quantity order = diff->query.order;
    const sl_change *changes = sl_diff_changes(diff, row ? row : &diff->total);
    int width = order == SL_SIZE ? CELL : count_width;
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
    used += fprintf(out, " %*s  ", order == SL_SIZE ? count_width : CELL,
                    row ? spell(diff, !order, "+", changes[!order].change).text
                        : name_of(diff, !order));
    if (diff->is_by_request && diff->query.key == SL_KEY_LABEL)
        used += row ? fprintf(out, "%7s -> %-7s ", sl_format_count(row->requests[SL_BEFORE]).text,
                              sl_format_count(row->requests[SL_AFTER]).text)
                    : fprintf(out, "%13s%6s", "requests", "");
    int room = (int)sl_terminal_width(out);
    if (room)
        room = room - used > NAME_ROOM_MIN ? room - used : NAME_ROOM_MIN;
    if (row)
        print_name(diff, row, (size_t)room, out);
    else
        fputs(sl_key_names[diff->query.key], out);
    fputc('\n', out);
}

/* A row whose sums changed only with its traffic comes last, and is left out. */
static size_t count_changed(const sl_diff *diff)
{
    size_t count = diff->rows.count;
    for (; count > 0; count--) {
        const sl_change *changes = sl_diff_changes(diff, sl_vector_at(&diff->rows, count - 1));
        if (changes[SL_SIZE].change != 0 || changes[SL_COUNT].change != 0)
            break;
    }
    return count;
}

void sl_diff_print(const sl_diff *diff, uint32_t top, FILE *out)
{
    print_sides(diff, out);
    print_totals(diff, out);
    size_t count = count_changed(diff);
    if (count == 0) {
        fputs("No differences.\n", out);
        return;
    }
    const double *totals = diff->total.changes[SL_COUNT].values;
    sl_short_text widest = spell(diff, SL_COUNT, "+-", fmax(totals[SL_BEFORE], totals[SL_AFTER]));
    int count_width = (int)fmax((double)strlen(widest.text), CELL - 1);
    const sl_diff_row *rows = diff->rows.items;
    if (sl_diff_changes(diff, rows)[diff->query.order].is_within_error)
        fputs("Every difference is within the error.\n", out);
    print_row(diff, NULL, count_width, out);
    for (size_t i = 0; i < sl_rows_shown(count, top); i++)
        print_row(diff, &rows[i], count_width, out);
    sl_table_print_hidden(count, top, out);
    if (diff->is_estimated)
        fputs("\nThese are estimates. +- is the 95% interval, and ~ marks a change within it.\n",
              out);
    if (sl_measure_quantity(diff->query.measure, SL_SIZE)->unit == SL_UNIT_NANOSECONDS)
        fputs(diff->is_estimated ? "Times also differ between runs of the same code.\n"
                                 : "\nPauses differ between runs of the same code too.\n",
              out);
}
