#include "report/memory_view.h"

#include <inttypes.h>
#include <math.h>

#include "report/json.h"
#include "report/table.h"
#include "util/terminal.h"

enum {
    PROCESSES_SHOWN = 3,
    LIBRARIES_SHOWN = 3,
    /* A smaller part or change is left out of the text. */
    NOTABLE_BYTES = 50000,
    NOTABLE_LIBRARY_BYTES = 1000000,
};

typedef struct {
    sl_resident_part part;
    double bytes;
    double growth_bytes;
    double peak_bytes; /* when the whole was highest */
} row;

static void ask(sl_report *report)
{
    report->profile.wants_resident_parts = true;
}

static bool is_shown(const sl_process *process)
{
    return process->resident.splits.count > 0 && !process->is_replaced && !process->has_exited;
}

static const sl_resident_split *highest_of(const sl_resident_history *history)
{
    const sl_resident_split *highest = sl_resident_last(history);
    SL_FOR_EACH (const sl_resident_split, split, &history->splits)
        highest = split->resident_bytes > highest->resident_bytes ? split : highest;
    return highest;
}

static void add_rows(row rows[SL_RESIDENT_PARTS], const sl_resident_history *history)
{
    for (sl_resident_part part = 0; part < SL_RESIDENT_PARTS; part++) {
        rows[part].part = part;
        rows[part].bytes += sl_resident_last(history)->parts[part];
        rows[part].growth_bytes += sl_resident_growth(history, part);
        rows[part].peak_bytes += highest_of(history)->parts[part];
    }
}

static int compare_rows(const void *left, const void *right)
{
    int order = sl_descending(((const row *)left)->bytes, ((const row *)right)->bytes);
    return order ? order : sl_ascending(((const row *)left)->part, ((const row *)right)->part);
}

static row sort_and_sum(row rows[SL_RESIDENT_PARTS])
{
    row total = {0};
    qsort(rows, SL_RESIDENT_PARTS, sizeof *rows, compare_rows);
    for (size_t i = 0; i < SL_RESIDENT_PARTS; i++) {
        total.bytes += rows[i].bytes;
        total.growth_bytes += rows[i].growth_bytes;
        total.peak_bytes += rows[i].peak_bytes;
    }
    return total;
}

/* ---- Text ---- */

static sl_short_text format_change(double bytes)
{
    sl_short_text text = {""};
    if (fabs(bytes) >= NOTABLE_BYTES)
        snprintf(text.text, sizeof text.text, "%c%.40s", bytes < 0 ? '-' : '+',
                 sl_format_bytes(fabs(bytes)).text);
    return text;
}

static void print_libraries(const sl_resident_history *history, bool has_peak, FILE *out)
{
    for (size_t i = 0; i < sl_lesser_of(history->libraries.count, LIBRARIES_SHOWN); i++) {
        const sl_library_memory *library = sl_vector_at(&history->libraries, i);
        if (library->bytes < NOTABLE_LIBRARY_BYTES)
            break;
        fprintf(out, " %5s %9s %10s%*s", "", sl_format_bytes(library->bytes).text,
                format_change(library->growth_bytes).text, has_peak ? 15 : 4, "");
        sl_terminal_put(out, library->name);
        fputc('\n', out);
    }
}

static void print_row(const row *shown, const row *total, bool has_peak, FILE *out)
{
    fprintf(out, " %5s %9s %10s", sl_format_percent(shown->bytes / fmax(total->bytes, 1)).text,
            sl_format_bytes(shown->bytes).text, format_change(shown->growth_bytes).text);
    if (has_peak)
        fprintf(out, " %10s", sl_format_bytes(shown->peak_bytes).text);
    char *meaning = sl_resident_part_describe(shown->part);
    fprintf(out, "  %-15s %s\n", sl_resident_parts[shown->part].name, meaning);
    free(meaning);
}

static void print_process(const sl_process *process, FILE *out)
{
    row rows[SL_RESIDENT_PARTS] = {{0}};
    add_rows(rows, &process->resident);
    row total = sort_and_sum(rows);
    bool has_peak = total.peak_bytes > 1.1 * total.bytes;
    fputc('\n', out);
    sl_terminal_put(out, process->title);
    fprintf(out, ", pid %" PRIu32 ": %s resident, from %s", process->pid,
            sl_format_bytes(total.bytes).text,
            sl_format_bytes(total.bytes - total.growth_bytes).text);
    if (has_peak)
        fprintf(out, "; highest %s, at %s", sl_format_bytes(total.peak_bytes).text,
                sl_format_duration(
                    (double)(process->offset_ns + highest_of(&process->resident)->wall_ns))
                    .text);
    fprintf(out, "\n %5s %9s %10s%s  part\n", "", "bytes", "change", has_peak ? " at highest" : "");
    for (const row *shown = rows; shown < rows + SL_RESIDENT_PARTS; shown++) {
        if (shown->part == SL_RESIDENT_UNEXPLAINED ||
            fmax(shown->bytes, fmax(has_peak * shown->peak_bytes, -shown->growth_bytes)) >=
                NOTABLE_BYTES)
            print_row(shown, &total, has_peak, out);
        if (shown->part == SL_RESIDENT_NATIVE)
            print_libraries(&process->resident, has_peak, out);
    }
    if (!process->resident.has_breakdowns)
        fputs("Its mappings were not read, so most parts are within the unexplained one.\n", out);
    else if (!process->native_interval_bytes)
        fputs("Native blocks and the runtime's tables are unexplained without --native on.\n", out);
}

static int compare_processes(const void *left, const void *right)
{
    return sl_descending((*(const sl_process *const *)left)->resident_bytes,
                         (*(const sl_process *const *)right)->resident_bytes);
}

static void print(const sl_report *report, FILE *out)
{
    sl_vector shown = SL_VECTOR_OF(const sl_process *);
    SL_FOR_EACH (const sl_process, process, &report->profile.processes) {
        if (is_shown(process))
            sl_append(&shown, (const void *)&process);
    }
    sl_vector_sort(&shown, compare_processes);
    sl_table_print_heading(&report->profile, report->view->measure, out);
    size_t count = sl_rows_shown(shown.count, report->top);
    for (size_t i = 0; i < count; i++)
        print_process(*(const sl_process **)sl_vector_at(&shown, i), out);
    if (count < shown.count)
        fprintf(out, "\nand %s; --top 0 shows all\n",
                sl_format_counted((double)(shown.count - count), "smaller process").text);
    if (shown.count == 0)
        fputs("\nNo process has a reading of its resident memory here.\n", out);
    sl_vector_free(&shown);
}

/* ---- JSON ---- */

static void put_figures(sl_json_writer *json, const row *figures)
{
    sl_json_amount(json, "bytes", figures->bytes);
    sl_json_amount(json, "growth_bytes", figures->growth_bytes);
    sl_json_amount(json, "peak_bytes", figures->peak_bytes);
}

static void put_rows(sl_json_writer *json, row rows[SL_RESIDENT_PARTS], double native_variance)
{
    row total = sort_and_sum(rows);
    sl_json_open(json, "total", '{');
    put_figures(json, &total);
    sl_json_close(json, '}');
    sl_json_amount(json, "row_count", SL_RESIDENT_PARTS);
    sl_json_open(json, "rows", '[');
    for (const row *each = rows; each < rows + SL_RESIDENT_PARTS; each++) {
        sl_json_open(json, NULL, '{');
        sl_json_text(json, "name", sl_resident_parts[each->part].name);
        put_figures(json, each);
        if (each->part == SL_RESIDENT_NATIVE)
            sl_json_put_error(json, "bytes", sl_error_of((sl_amount){native_variance, 0}).size);
        sl_json_close(json, '}');
    }
    sl_json_close(json, ']');
}

void sl_json_put_resident_history(sl_json_writer *json, const sl_process *process)
{
    sl_json_open(json, "history", '{');
    sl_json_open(json, "time_ns", '[');
    SL_FOR_EACH (const sl_resident_split, split, &process->resident.splits)
        sl_json_amount(json, NULL, (double)(process->offset_ns + split->wall_ns));
    sl_json_close(json, ']');
    for (sl_resident_part part = 0; part < SL_RESIDENT_PARTS; part++) {
        sl_json_open(json, sl_resident_parts[part].name, '[');
        SL_FOR_EACH (const sl_resident_split, split, &process->resident.splits)
            sl_json_amount(json, NULL, split->parts[part]);
        sl_json_close(json, ']');
    }
    sl_json_close(json, '}');
}

static void put_process(sl_json_writer *json, const sl_process *process)
{
    row rows[SL_RESIDENT_PARTS] = {{0}};
    add_rows(rows, &process->resident);
    sl_json_open(json, NULL, '{');
    sl_json_integer(json, "pid", process->pid);
    put_rows(json, rows, process->resident.native_variance);
    sl_json_open(json, "libraries", '[');
    SL_FOR_EACH (const sl_library_memory, library, &process->resident.libraries) {
        sl_json_open(json, NULL, '{');
        sl_json_text(json, "name", library->name);
        sl_json_amount(json, "bytes", library->bytes);
        sl_json_amount(json, "growth_bytes", library->growth_bytes);
        sl_json_close(json, '}');
    }
    sl_json_close(json, ']');
    sl_json_put_resident_history(json, process);
    sl_json_close(json, '}');
}

static void put_json(sl_json_writer *json, const sl_report *report)
{
    row rows[SL_RESIDENT_PARTS] = {{0}};
    for (sl_resident_part part = 0; part < SL_RESIDENT_PARTS; part++)
        rows[part].part = part;
    double native_variance = 0;
    sl_json_open(json, "memory", '[');
    SL_FOR_EACH (const sl_process, process, &report->profile.processes) {
        if (!is_shown(process))
            continue;
        add_rows(rows, &process->resident);
        native_variance += process->resident.native_variance;
        put_process(json, process);
    }
    sl_json_close(json, ']');
    put_rows(json, rows, native_variance);
}

const sl_view sl_memory_view = {
    .name = "memory",
    .question = "what resident memory is made of",
    .measure = &sl_measures[SL_MEASURE_GC],
    .default_key = SL_KEY_SITE,
    .default_top = PROCESSES_SHOWN,
    .is_of_whole_processes = true,
    .ask = ask,
    .print = print,
    .put_rows = put_json,
};
