/* A diff as one JSON object. docs/json.md lists the fields, which only ever grow. */
#include "compare/diff.h"
#include "report/json.h"

static const char *field_of(const sl_diff *diff, sl_quantity quantity)
{
    return sl_measure_quantity(diff->query.measure, quantity)->field;
}

static void put_means(sl_json_writer *json, const sl_diff *diff, const sl_diff_row *row)
{
    sl_json_open(json, "per_request", '{');
    for (sl_quantity quantity = 0; quantity < SL_QUANTITIES; quantity++) {
        sl_json_fraction(json, field_of(diff, quantity), row->each[quantity].change);
        if (diff->is_estimated)
            sl_json_put_error(json, field_of(diff, quantity), row->each[quantity].error);
    }
    sl_json_bool(json, "within_error", row->each[diff->query.order].is_within_error);
    sl_json_close(json, '}');
}

static void put_changes(sl_json_writer *json, const sl_diff *diff, const sl_diff_row *row)
{
    for (sl_quantity quantity = 0; quantity < SL_QUANTITIES; quantity++) {
        sl_json_amount(json, field_of(diff, quantity), row->changes[quantity].change);
        if (diff->is_estimated)
            sl_json_put_error(json, field_of(diff, quantity), row->changes[quantity].error);
    }
    sl_json_bool(json, "within_error", row->changes[diff->query.order].is_within_error);
    if (diff->is_by_request)
        put_means(json, diff, row);
    for (size_t side = 0; side < SL_SIDES; side++) {
        sl_json_open(json, sl_side_names[side], '{');
        if (diff->is_by_request)
            sl_json_amount(json, "count", row->requests[side]);
        if (row->rows[side])
            sl_json_owned_text(json, "name",
                               sl_ranking_name(sl_diff_ranking(diff, side), row->rows[side]));
        for (sl_quantity quantity = 0; quantity < SL_QUANTITIES; quantity++)
            sl_json_amount(json, field_of(diff, quantity), row->changes[quantity].values[side]);
        sl_json_close(json, '}');
    }
}

static void put_row(sl_json_writer *json, const sl_diff *diff, const sl_diff_row *row)
{
    const sl_ranking *ranking = sl_diff_ranking(diff, sl_diff_naming_side(row));
    const sl_row *named = row->rows[sl_diff_naming_side(row)];
    sl_json_open(json, NULL, '{');
    sl_json_owned_text(json, "name", sl_ranking_name(ranking, named));
    if (diff->query.key == SL_KEY_SITE || diff->query.key == SL_KEY_FILE ||
        diff->query.key == SL_KEY_LIBRARY)
        sl_json_owned_text(json, "short_name", sl_ranking_short_name(ranking, named));
    sl_json_put_code(json, ranking, named);
    sl_json_text(json, "status",
                 !row->rows[SL_BEFORE] ? "new"
                 : row->rows[SL_AFTER] ? "changed"
                                       : "gone");
    put_changes(json, diff, row);
    sl_json_close(json, '}');
}

sl_json_writer sl_diff_begin_json(const sl_diff *diff, uint32_t top, FILE *out)
{
    sl_json_writer json = sl_json_begin_report(out, diff->query.measure->view);
    sl_json_text(&json, "by", sl_key_names[diff->query.key]);
    sl_json_text(&json, "sort", field_of(diff, diff->query.order));
    sl_json_bool(&json, "estimated", diff->is_estimated);
    sl_json_texts(&json, "warnings", &diff->warnings);
    for (size_t side = 0; side < SL_SIDES; side++) {
        sl_json_open(&json, sl_side_names[side], '{');
        sl_json_put_range(&json, &diff->profiles[side].filter);
        sl_json_put_processes(&json, &diff->profiles[side]);
        sl_json_close(&json, '}');
    }
    sl_json_open(&json, "total", '{');
    put_changes(&json, diff, &diff->total);
    sl_json_close(&json, '}');
    sl_json_amount(&json, "row_count", (double)diff->rows.count);
    sl_json_open(&json, "rows", '[');
    for (size_t i = 0; i < sl_rows_shown(diff->rows.count, top); i++)
        put_row(&json, diff, sl_vector_at(&diff->rows, i));
    sl_json_close(&json, ']');
    return json;
}
