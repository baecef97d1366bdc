#include "top/frame.h"

#include "util/terminal.h"
#include "util/unicode.h"

enum {
    ERROR_WIDTH = 7,
    NAME_ROOM_MIN = 12,
};

static const struct {
    const char *title;
    int width;
    bool is_bytes;
} columns[SL_TOP_COLUMNS] = {
    {"objects/s", 10, false}, {"bytes/s", 9, true}, {"objects", 13, false}, {"live", 10, false},
    {"live size", 10, true},  {"growth", 9, true},  {"native", 9, true}};

/* qsort passes no context. */
static sl_top_column order;

static sl_top_column columns_shown(void)
{
    return order == SL_TOP_NATIVE_BYTES ? SL_TOP_COLUMNS : SL_TOP_NATIVE_BYTES;
}

typedef struct {
    sl_top_row figures;
    const char *name;
} named_row;

static int compare_rows(const void *one, const void *other)
{
    const double *left = ((const named_row *)one)->figures.values;
    const double *right = ((const named_row *)other)->figures.values;
    sl_top_column column = left[order] != right[order] ? order : SL_TOP_OBJECTS;
    return sl_descending(left[column], right[column]);
}

static sl_vector sort_rows(const sl_monitor *monitor, sl_top_row *total)
{
    sl_vector rows = SL_VECTOR_OF(named_row);
    for (uint32_t name = 1; name < monitor->shown.rows.count; name++) {
        const sl_top_row *row = sl_vector_at(&monitor->shown.rows, name);
        if (row->values[SL_TOP_OBJECTS] != 0 || row->values[SL_TOP_LIVE_BYTES] != 0 ||
            (order == SL_TOP_NATIVE_BYTES && row->values[order] != 0))
            sl_append(&rows, &(named_row){*row, sl_text_at(&monitor->query.names, name)});
        for (sl_top_column column = 0; column < SL_TOP_COLUMNS; column++)
            total->values[column] += row->values[column];
    }
    sl_vector_sort(&rows, compare_rows);
    return rows;
}

static void print_summary(const sl_monitor *monitor, const sl_top_row *total, FILE *out)
{
    const double *sum = total->values;
    fputs("process ", out);
    sl_terminal_put(out, monitor->shown.title);
    if (monitor->shown.processes > 1)
        fprintf(out, ", and %zu more", monitor->shown.processes - 1);
    fprintf(out, "%s%s\n", monitor->shown.running ? "" : " (ended)",
            monitor->shown.is_estimated ? " (estimated)" : "");
    fprintf(out, "%s objects/s, %s/s; %s live, %s growth, %s resident",
            sl_format_count(sum[SL_TOP_OBJECT_RATE]).text,
            sl_format_bytes(sum[SL_TOP_BYTE_RATE]).text,
            sl_format_bytes(sum[SL_TOP_LIVE_BYTES]).text, sl_format_bytes(sum[SL_TOP_GROWTH]).text,
            sl_format_bytes(monitor->shown.resident_bytes).text);
    fputs(monitor->shown.is_proportional ? " (proportional)" : "", out);
    if (monitor->shown.limit_bytes > 0)
        fprintf(out, ", limit %s", sl_format_bytes(monitor->shown.limit_bytes).text);
    if (sum[SL_TOP_NATIVE_BYTES] > 0)
        fprintf(out, ", ~%s native", sl_format_bytes(sum[SL_TOP_NATIVE_BYTES]).text);
    fprintf(out, "\nGC: %.1f/s, paused %.1f%% of the time; %s, %s major\n",
            monitor->shown.collection_rate,
            100 * monitor->shown.paused_share / (double)monitor->shown.processes,
            sl_format_counted(monitor->shown.collections, "collection").text,
            sl_format_count(monitor->shown.full_collections).text);
}

/* Returns the room that is left for a name, or 0 for any. */
static size_t print_heading(const sl_monitor *monitor, sl_top_layout layout, FILE *out)
{
    int used = 2;
    for (sl_top_column column = 0; column < columns_shown(); column++) {
        used += fprintf(out, "%*s", columns[column].width, columns[column].title);
        if (column == SL_TOP_OBJECT_RATE && monitor->shown.is_estimated)
            used += fprintf(out, "%*s", ERROR_WIDTH, "error");
    }
    fprintf(out, "  %s, by %s\n", sl_key_names[monitor->query.key], columns[layout.order].title);
    if (layout.width == 0)
        return 0;
    return layout.width > (size_t)used + NAME_ROOM_MIN ? layout.width - (size_t)used
                                                       : NAME_ROOM_MIN;
}

static void print_row(const sl_monitor *monitor, const named_row *row, size_t room, FILE *out)
{
    double error = sl_error_of((sl_amount){0, row->figures.rate_variance}).count;
    for (sl_top_column column = 0; column < columns_shown(); column++) {
        double value = row->figures.values[column];
        sl_short_text word =
            columns[column].is_bytes ? sl_format_bytes(value) : sl_format_count(value);
        fprintf(out, " %*s", columns[column].width - 1, word.text);
        if (column == SL_TOP_OBJECT_RATE && monitor->shown.is_estimated)
            fprintf(out, " %*s", ERROR_WIDTH - 1, sl_format_error(error, value).text);
    }
    fputs("  ", out);
    sl_terminal_put_name(out, row->name, room);
    fputc('\n', out);
}

/* They get at most a third of a screen, and then say how many more there are. */
static size_t count_warning_lines(const sl_monitor *monitor, size_t height)
{
    size_t most = height / 3 + 1;
    return height && monitor->shown.warnings.count > most ? most : monitor->shown.warnings.count;
}

static void print_warnings(const sl_monitor *monitor, size_t lines, FILE *out)
{
    size_t shown = lines < monitor->shown.warnings.count ? lines - 1 : lines;
    for (size_t i = 0; i < shown; i++) {
        const char *warning = *(char **)sl_vector_at(&monitor->shown.warnings, i);
        char *text = sl_unicode_from(warning, strlen(warning), "");
        fputs("warning: ", out);
        sl_terminal_put(out, text);
        fputc('\n', out);
        free(text);
    }
    if (shown < monitor->shown.warnings.count)
        fprintf(out, "warning: --once shows %zu more\n", monitor->shown.warnings.count - shown);
}

static void print_table(const sl_monitor *monitor, sl_top_layout layout, size_t most, FILE *out)
{
    sl_top_row total = {0};
    order = layout.order;
    sl_vector rows = sort_rows(monitor, &total);
    print_summary(monitor, &total, out);
    size_t room = print_heading(monitor, layout, out);
    for (size_t i = 0; i < rows.count && i < most; i++)
        print_row(monitor, sl_vector_at(&rows, i), room, out);
    sl_vector_free(&rows);
}

void sl_top_frame_print(const sl_monitor *monitor, sl_top_layout layout, FILE *out)
{
    size_t warning_lines = count_warning_lines(monitor, layout.height);
    size_t taken = SL_TOP_HEADING_LINE + 1 + warning_lines;
    size_t most = layout.rows ? layout.rows : SIZE_MAX;
    size_t fitting = layout.height > taken ? layout.height - taken : 0;
    if (monitor->shown.processes > 0)
        print_table(monitor, layout, layout.height && fitting < most ? fitting : most, out);
    print_warnings(monitor, warning_lines, out);
}
