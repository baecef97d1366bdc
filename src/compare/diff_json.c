/* A diff as one JSON object. docs/regressions.md lists the fields, which only ever grow. */
#include "compare/diff_output.h"

#include "report/json_output.h"

#if SL_HAVE_JSON_C

#include "report/json.h"
#include "report/json_fields.h"
#include "report/words.h"

static const char *const fields[][SL_DIFF_FIGURES] = {
    [SL_OF_OBJECTS] = {"bytes", "objects"},
    [SL_OF_COLLECTIONS] = {"pause_ns", "collections"},
    [SL_OF_TIME] = {"self_ns", "total_ns"},
};

static void put_changes(json_object *object, const sl_diff *diff, const sl_diff_row *row)
{
    const char *const *names = fields[diff->reports->view->subject];
    for (sl_diff_figure figure = 0; figure < SL_DIFF_FIGURES; figure++) {
        put_count(object, names[figure], row->changes[figure].change);
        char *error = sl_format("%s_error", names[figure]);
        if (diff->is_estimated)
            put_count(object, error, row->changes[figure].error);
        free(error);
    }
    put(object, "within_error", json_object_new_boolean(row->changes[diff->order].is_within_error));
    for (size_t side = 0; side < SL_SIDES; side++) {
        json_object *own = put(object, sl_side_names[side], json_object_new_object());
        if (row->rows[side])
            put_owned_text(own, "name",
                           sl_ranking_name(sl_diff_ranking(diff, side), row->rows[side]));
        for (sl_diff_figure figure = 0; figure < SL_DIFF_FIGURES; figure++)
            put_count(own, names[figure], row->changes[figure].values[side]);
    }
}

static void put_row(json_object *object, const sl_diff *diff, const sl_diff_row *row)
{
    const sl_ranking *ranking = sl_diff_ranking(diff, sl_diff_naming_side(row));
    const sl_row *named = row->rows[sl_diff_naming_side(row)];
    put_owned_text(object, "name", sl_ranking_name(ranking, named));
    if (ranking->query.key == SL_KEY_SITE || ranking->query.key == SL_KEY_FILE)
        put_owned_text(object, "short_name", sl_short_name(ranking, named));
    if (ranking->query.key == SL_KEY_SITE)
        put_text(object, "method", sl_ranking_text(ranking, named->method));
    if (sl_key_is_code(ranking->query.key))
        put_text(object, "code", sl_word_code(named->code));
    put_text(object, "status",
             !row->rows[SL_BEFORE] ? "new"
             : row->rows[SL_AFTER] ? "changed"
                                   : "gone");
    put_changes(object, diff, row);
}

json_object *sl_diff_json(const sl_diff *diff, uint32_t top)
{
    json_object *root = sl_json_begin(diff->reports->view->name);
    put_text(root, "by", sl_key_names[diff->reports->query.key]);
    put_text(root, "sort", fields[diff->reports->view->subject][diff->order]);
    put(root, "estimated", json_object_new_boolean(diff->is_estimated));
    json_object *warnings = put(root, "warnings", json_object_new_array());
    for (size_t i = 0; i < diff->warnings.count; i++)
        append(warnings, json_object_new_string(*(char **)sl_vector_at(&diff->warnings, i)));
    for (size_t side = 0; side < SL_SIDES; side++) {
        json_object *report = sl_json_of_report(&diff->reports[side]);
        put(put(root, sl_side_names[side], json_object_new_object()), "processes",
            json_object_get(json_object_object_get(report, "processes")));
        json_object_put(report);
    }
    put_changes(put(root, "total", json_object_new_object()), diff, &diff->total);
    put_count(root, "row_count", (double)diff->rows.count);
    json_object *rows = put(root, "rows", json_object_new_array());
    for (size_t i = 0; i < sl_diff_rows_shown(diff, top); i++)
        put_row(append(rows, json_object_new_object()), diff, sl_vector_at(&diff->rows, i));
    return root;
}

bool sl_diff_print_json(const sl_diff *diff, uint32_t top, FILE *out)
{
    return sl_json_end(sl_diff_json(diff, top), out);
}

#else

bool sl_diff_print_json(const sl_diff *diff, uint32_t top, FILE *out)
{
    (void)diff, (void)top;
    return sl_json_end(NULL, out);
}

#endif
