#include "report/requires_view.h"

#include "report/json.h"
#include "report/table.h"
#include "util/terminal.h"

enum {
    GEMS_BEFORE_TREE = 10,
    INDENT_MAX = 40,
};

static const struct {
    sl_unit unit;
    const char *own_field, *total_field;
} figures[SL_REQUIRE_FIGURES] = {{SL_UNIT_BYTES, "bytes", "total_bytes"},
                                 {SL_UNIT_BYTES, "native_bytes", "total_native_bytes"},
                                 {SL_UNIT_NANOSECONDS, "self_ns", "total_ns"}};

/* A file that matches keeps all that it required, whatever that is called. */
static void ask(sl_report *report)
{
    report->query.match = report->profile.filter.match;
    report->profile.filter.match = NULL;
    sl_require_tree_begin(&report->requires, &report->profile);
}

static const sl_vector *rows_of(const sl_report *report, sl_key key)
{
    return key == SL_KEY_GEM ? &report->requires.gems : &report->requires.files;
}

typedef struct {
    double size;
    size_t place;
} ranked;

static int compare_ranked(const void *left_row, const void *right_row)
{
    const ranked *left = left_row;
    const ranked *right = right_row;
    int order = sl_descending(left->size, right->size);
    return order ? order : sl_descending((double)right->place, (double)left->place);
}

/* Marks the `top` biggest rows, in an array that the caller frees. No file is bigger than the one
 * that required it, so they make a tree. */
static bool *choose_rows(const sl_report *report, sl_key key, size_t top)
{
    const sl_vector *rows = rows_of(report, key);
    ranked *order = sl_zeroed(rows->count, sizeof *order);
    for (size_t i = 0; i < rows->count; i++) {
        const sl_require_row *row = sl_vector_at(rows, i);
        order[i] = (ranked){key == SL_KEY_GEM ? 0 : row->total[report->requires.order], i};
    }
    qsort(order, rows->count, sizeof *order, compare_ranked);
    bool *is_shown = sl_zeroed(rows->count, sizeof *is_shown);
    for (size_t i = 0; i < sl_rows_shown(rows->count, top); i++)
        is_shown[order[i].place] = true;
    free(order);
    return is_shown;
}

static const sl_code_frame *frame_of(const sl_report *report, const sl_require_row *row)
{
    return sl_stack_table_frame(&report->profile.symbols->stacks, row->frame);
}

/* ---- Text ---- */

static sl_short_text format(sl_require_figure figure, const double *values)
{
    return values[figure] == 0 ? (sl_short_text){"-"}
                               : sl_format_amount(figures[figure].unit, values[figure]);
}

static void print_row(const sl_report *report, sl_key key, const sl_require_row *row, FILE *out)
{
    fprintf(out, " %9s %9s %8s %8s", format(SL_REQUIRE_BYTES, row->own).text,
            format(SL_REQUIRE_BYTES, row->total).text, format(SL_REQUIRE_TIME, row->own).text,
            format(SL_REQUIRE_TIME, row->total).text);
    if (report->requires.totals[SL_REQUIRE_NATIVE] > 0)
        fprintf(out, " %9s", format(SL_REQUIRE_NATIVE, row->own).text);
    fprintf(out, "  %*s", (int)sl_lesser_of(row->depth, INDENT_MAX), "");
    char *name = sl_frame_short_name(&report->profile.symbols->stacks, frame_of(report, row), key);
    sl_terminal_put(out, name);
    free(name);
    fputc('\n', out);
}

static void print_table(const sl_report *report, sl_key key, size_t top, FILE *out)
{
    const sl_vector *rows = rows_of(report, key);
    if (rows->count == 0)
        return;
    fprintf(out, "\n %9s %9s %8s %8s%s  %s\n", "bytes", "in all", "time", "in all",
            report->requires.totals[SL_REQUIRE_NATIVE] > 0 ? "    native" : "", sl_key_names[key]);
    bool *is_shown = choose_rows(report, key, top);
    for (size_t i = 0; i < rows->count; i++) {
        if (is_shown[i])
            print_row(report, key, sl_vector_at(rows, i), out);
    }
    free(is_shown);
    sl_table_print_hidden(rows->count, top, out);
}

static void print(const sl_report *report, FILE *out)
{
    const sl_require_tree *tree = &report->requires;
    sl_table_print_heading(&report->profile, report->view->measure, out);
    fprintf(out, "\nLoading took %s", sl_format_duration(tree->totals[SL_REQUIRE_TIME]).text);
    if (sl_profile_has_objects(&report->profile))
        fprintf(out, ", and left %s alive", sl_format_bytes(tree->totals[SL_REQUIRE_BYTES]).text);
    fputc('\n', out);
    bool has_tree = report->query.key == SL_KEY_FILE;
    print_table(report, SL_KEY_GEM,
                has_tree && report->top ? sl_lesser_of(report->top, GEMS_BEFORE_TREE) : report->top,
                out);
    if (has_tree)
        print_table(report, SL_KEY_FILE, report->top, out);
    if (tree->files.count > 0)
        fputs("\n\"In all\" includes what it was the first to require.\n", out);
}

/* ---- JSON ---- */

static void put_row(sl_json_writer *json, const sl_report *report, const sl_require_row *row)
{
    const sl_stack_table *stacks = &report->profile.symbols->stacks;
    const sl_code_frame *frame = frame_of(report, row);
    sl_json_open(json, NULL, '{');
    sl_json_owned_text(json, "name", sl_frame_name(stacks, frame, report->query.key));
    sl_json_owned_text(json, "gem", sl_frame_name(stacks, frame, SL_KEY_GEM));
    sl_json_text(json, "code", sl_code_kind_names[frame->kind]);
    sl_json_integer(json, "depth", row->depth);
    for (sl_require_figure figure = 0; figure < SL_REQUIRE_FIGURES; figure++) {
        sl_json_amount(json, figures[figure].own_field, row->own[figure]);
        sl_json_amount(json, figures[figure].total_field, row->total[figure]);
    }
    sl_json_close(json, '}');
}

static void put_rows(sl_json_writer *json, const sl_report *report)
{
    const sl_vector *rows = rows_of(report, report->query.key);
    sl_json_open(json, "total", '{');
    for (sl_require_figure figure = 0; figure < SL_REQUIRE_FIGURES; figure++)
        sl_json_amount(json, figures[figure].own_field, report->requires.totals[figure]);
    sl_json_close(json, '}');
    sl_json_amount(json, "row_count", (double)rows->count);
    bool *is_shown = choose_rows(report, report->query.key, report->top);
    sl_json_open(json, "rows", '[');
    for (size_t i = 0; i < rows->count; i++) {
        if (is_shown[i])
            put_row(json, report, sl_vector_at(rows, i));
    }
    sl_json_close(json, ']');
    free(is_shown);
}

const sl_view sl_requires_view = {
    .name = "requires",
    .question = "what each file and gem cost to load",
    .measure = &sl_measures[SL_MEASURE_LIVE],
    .default_key = SL_KEY_FILE,
    .default_top = 30,
    .is_of_files = true,
    .ask = ask,
    .print = print,
    .put_rows = put_rows,
};
