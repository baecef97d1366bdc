#include "report/native_view.h"

#include "base/folder.h"
#include "report/calls.h"
#include "report/json.h"
#include "report/requests.h"
#include "report/table.h"
#include "util/terminal.h"

enum {
    NAME_ROOM_MIN = 24,
};

/* Each has a ranking of the report, at its own index. */
typedef enum {
    ALIVE,
    GROWTH,
    ALLOCATED,
    LOST,
    COLUMNS,
} column;

static const struct {
    sl_measure_id measure;
    const char *field;
} columns[COLUMNS] = {{SL_MEASURE_NATIVE, "bytes"},
                      {SL_MEASURE_NATIVE_GROWTH, "growth_bytes"},
                      {SL_MEASURE_NATIVE_ALLOCATED, "allocated_bytes"},
                      {SL_MEASURE_NATIVE_LOST, "lost_bytes"}};

static void ask(sl_report *report)
{
    sl_query query = report->query;
    for (column each = GROWTH; each < COLUMNS; each++) {
        query.measure = &sl_measures[columns[each].measure];
        sl_profile_ask(&report->profile, query);
    }
}

/* ---- Rows ---- */

typedef struct {
    sl_row_key key;
    sl_figures figures[COLUMNS];

    /* The first ranking that has it, and its row there. */
    const sl_ranking *ranking;
    const sl_row *named;
} native_row;

/* Returns a table of `native_row`. They stay in the order of the first ranking that has each, so
 * what holds nothing at the end comes last. */
static sl_table join_rows(const sl_report *report)
{
    static const column order[] = {ALIVE, ALLOCATED, GROWTH, LOST};
    sl_table rows = SL_TABLE_OF(native_row, sl_row_key);
    sl_string_set names = sl_string_set_new();
    for (size_t i = 0; i < COLUMNS; i++) {
        const sl_ranking *ranking = sl_profile_ranking(&report->profile, order[i]);
        SL_FOR_EACH (const sl_row, row, &ranking->rows) {
            uint32_t name = sl_intern_owned_text(&names, sl_ranking_name(ranking, row));
            native_row *joined = sl_entry(&rows, &(sl_row_key){name, row->key.split});
            sl_figures_add(&joined->figures[order[i]], &row->figures);
            joined->ranking = joined->named ? joined->ranking : ranking;
            joined->named = joined->named ? joined->named : row;
        }
    }
    sl_string_set_free(&names);
    return rows;
}

static native_row total_of(const sl_report *report)
{
    native_row total = {0};
    for (column each = 0; each < COLUMNS; each++)
        total.figures[each] = sl_profile_ranking(&report->profile, each)->total;
    return total;
}

/* The frame that a key charges, in the biggest of a row's stacks. */
static const sl_code_frame *frame_of(const native_row *row, sl_key key, bool to_app)
{
    const sl_stack_table *stacks = row->ranking->namer.methods.source;
    return sl_stack_table_top(
        stacks, sl_charged_stack(stacks, row->named->stack, (sl_grouping){key, to_app, false}));
}

static char *name_of(const native_row *row, sl_key key, bool to_app)
{
    return sl_frame_name(row->ranking->namer.methods.source, frame_of(row, key, to_app), key);
}

/* ---- JSON ---- */

static void put_figures(sl_json_writer *json, const native_row *row)
{
    const sl_figures *alive = &row->figures[ALIVE];
    sl_json_amount(json, "blocks", alive->amount.count);
    sl_json_put_error(json, "blocks", sl_error_of(alive->variance).count);
    for (column each = 0; each < COLUMNS; each++) {
        sl_json_amount(json, columns[each].field, row->figures[each].amount.size);
        sl_json_put_error(json, columns[each].field, sl_error_of(row->figures[each].variance).size);
    }
}

static void put_code(sl_json_writer *json, const native_row *row)
{
    const sl_query *query = &row->ranking->query;
    sl_json_put_code(json, row->ranking, row->named);
    if (query->key == SL_KEY_FUNCTION)
        sl_json_owned_text(json, "library", name_of(row, SL_KEY_LIBRARY, false));
    if (query->key == SL_KEY_FUNCTION && frame_of(row, SL_KEY_FUNCTION, false)->line > 0)
        sl_json_owned_text(json, "source",
                           sl_frame_name(row->ranking->namer.methods.source,
                                         frame_of(row, SL_KEY_FUNCTION, false), SL_KEY_SITE));
    if (query->split != SL_SPLIT_BY_SITE)
        return;
    sl_json_owned_text(json, "gem", name_of(row, SL_KEY_GEM, false));
    sl_json_owned_text(json, "site", name_of(row, SL_KEY_SITE, query->to_app));
    sl_json_owned_text(json, "method", name_of(row, SL_KEY_METHOD, query->to_app));
}

static void put_rows(sl_json_writer *json, const sl_report *report)
{
    sl_table rows = join_rows(report);
    native_row total = total_of(report);
    sl_json_open(json, "total", '{');
    put_figures(json, &total);
    sl_json_close(json, '}');
    sl_json_amount(json, "row_count", rows.count);
    sl_json_open(json, "rows", '[');
    for (uint32_t id = 1; id <= sl_rows_shown(rows.count, report->top); id++) {
        const native_row *row = sl_table_entry(&rows, id);
        sl_json_open(json, NULL, '{');
        sl_json_owned_text(json, "name", sl_ranking_name(row->ranking, row->named));
        put_figures(json, row);
        put_code(json, row);
        if (report->query.key == SL_KEY_LABEL)
            sl_json_put_requests(json, &report->profile, row->named->key.name);
        sl_json_close(json, '}');
    }
    sl_json_close(json, ']');
    sl_table_free(&rows);
}

/* ---- Text ---- */

static sl_short_text format_size(const native_row *row, column which)
{
    double bytes = row->figures[which].amount.size;
    return bytes == 0 ? (sl_short_text){"-"} : sl_format_bytes(bytes);
}

static sl_short_text format_error(const native_row *row, column which)
{
    const sl_figures *figures = &row->figures[which];
    return figures->amount.size == 0
               ? (sl_short_text){""}
               : sl_format_error(sl_error_of(figures->variance).size, figures->amount.size);
}

static void print_owned(char *name, size_t room, FILE *out)
{
    sl_terminal_put_name(out, name, room);
    free(name);
}

/* Prints where the C function is: its library, that one's gem, and its line. */
static void print_library(const native_row *row, FILE *out)
{
    const sl_code_frame *frame = frame_of(row, SL_KEY_FUNCTION, false);
    const char *library = sl_path_name(sl_ranking_text(row->ranking, frame->library));
    if (row->ranking->query.key == SL_KEY_FUNCTION &&
        !strstr(sl_ranking_text(row->ranking, frame->method), library)) {
        fputs(" in ", out);
        sl_terminal_put(out, library);
    }
    if (frame->library && frame->kind != SL_CODE_BUILTIN) {
        fputs(" of ", out);
        sl_terminal_put(out, sl_ranking_text(row->ranking, frame->package));
    }
    if (row->ranking->query.split == SL_SPLIT_BY_SITE && frame->library && frame->line > 0) {
        fputs(", ", out);
        sl_terminal_put(out, sl_path_name(sl_ranking_text(row->ranking, frame->file)));
        fprintf(out, ":%d", (int)frame->line);
    }
}

static void print_site(const native_row *row, int indent, size_t room, FILE *out)
{
    const sl_ranking *ranking = row->ranking;
    const sl_code_frame *frame = frame_of(row, SL_KEY_SITE, ranking->query.to_app);
    if (frame->library)
        return;
    fprintf(out, "\n%*s  from ", indent, "");
    print_owned(sl_frame_short_name(ranking->namer.methods.source, frame, SL_KEY_SITE), room, out);
    fputs(frame->file ? "  " : "", out);
    sl_terminal_put(out, frame->file ? sl_ranking_text(ranking, frame->method) : "");
}

static void print_row(const native_row *row, bool has_lost, FILE *out)
{
    int used = fprintf(out, " %9s %6s %9s", format_size(row, ALIVE).text,
                       format_error(row, ALIVE).text, format_size(row, GROWTH).text);
    if (has_lost)
        used += fprintf(out, " %9s", format_size(row, LOST).text);
    used += fprintf(out, " %9s  ", format_size(row, ALLOCATED).text);
    size_t width = sl_terminal_width(out);
    size_t room = width ? sl_greater_of(width, (size_t)used + NAME_ROOM_MIN) - (size_t)used : 0;
    print_owned(sl_ranking_short_name(row->ranking, row->named), room, out);
    const sl_query *query = &row->ranking->query;
    if (sl_key_is_of_c(query->key))
        print_library(row, out);
    if (query->split == SL_SPLIT_BY_SITE)
        print_site(row, used, room, out);
    if (query->key == SL_KEY_SITE && sl_ranking_frame(row->ranking, row->named)->file) {
        fputs("  ", out);
        sl_terminal_put(out, sl_ranking_method(row->ranking, row->named));
    }
    fputc('\n', out);
}

static void print_rows(const sl_report *report, bool has_lost, FILE *out)
{
    sl_table rows = join_rows(report);
    if (rows.count > 0)
        fprintf(out, " %9s %6s %9s%s %9s  %s\n", "alive", "error", "growth",
                has_lost ? "      lost" : "", "allocated", sl_key_names[report->query.key]);
    for (uint32_t id = 1; id <= sl_rows_shown(rows.count, report->top); id++)
        print_row(sl_table_entry(&rows, id), has_lost, out);
    sl_table_print_hidden(rows.count, report->top, out);
    if (rows.count > 0)
        fputs(report->profile.filter.has_range
                  ? "\nGrowth and allocation are those within the range.\n"
                  : "\nGrowth is the change over the second half of the run.\n",
              out);
    sl_table_free(&rows);
}

static void print(const sl_report *report, FILE *out)
{
    const sl_profile *profile = &report->profile;
    sl_table_print_heading(profile, report->view->measure, out);
    if (!sl_profile_has(profile, report->view->measure))
        return;
    fputc('\n', out);
    sl_table_print_total(profile, sl_profile_ranking(profile, ALIVE), NULL, out);
    fputc('\n', out);
    native_row total = total_of(report);
    bool has_lost = total.figures[LOST].amount.size > 0;
    if (has_lost)
        fprintf(out, "Of that, %s %s is lost: at the end, nothing pointed to it.\n",
                format_size(&total, LOST).text, format_error(&total, LOST).text);
    if (report->stacks)
        sl_calls_print(report, out);
    else
        print_rows(report, has_lost, out);
}

const sl_view sl_native_view = {
    .name = "native",
    .question = "what C code holds, outside any object",
    .measure = &sl_measures[SL_MEASURE_NATIVE],
    .default_key = SL_KEY_FUNCTION,
    .default_top = 20,
    .default_split = SL_SPLIT_BY_SITE,
    .has_calls = true,
    .ask = ask,
    .print = print,
    .put_rows = put_rows,
    .put_json = sl_json_put_calls,
};
