#include "compare/diff.h"

#include <math.h>

#include "analysis/warnings.h"
#include "base/folder.h"
#include "base/message.h"

#define FEW_SAMPLES 20

/* Beside the ids of each side's lines or files. */
enum {
    OF_TEXTS = SL_SIDES,
    OF_NODES,
};

const char *const sl_side_names[SL_SIDES] = {"before", "after"};

/* ---- Changes and their errors ---- */

/* One in this many things of some size was counted, at the worst. */
static double odds_of(const sl_profile *profile, const sl_measure *measure, double size)
{
    if (measure->subject->mode == SL_MODE_NATIVE)
        return fmax(-1 / expm1(-fmax(size, 1) / profile->native_interval_bytes), 1);
    return sl_profile_has_errors(profile, measure) ? profile->longest_odds : 1;
}

/* A side that sampled few or none of a row's objects would claim to know it too well. So its
 * variance is at least what sampling the other side's objects would have. */
static double variance_of(const sl_diff *diff, const sl_figures figures[SL_SIDES], size_t side,
                          sl_quantity quantity)
{
    const sl_measure *measure = diff->query.measure;
    const sl_profile *profile = &diff->profiles[side];
    const sl_figures *own = &figures[side];
    const sl_figures *other = &figures[SL_AFTER - side];
    if (measure->subject->has_totals) {
        sl_amount all = profile->totals[sl_measure_index(measure)].amount;
        return fmax(sl_figures_value(measure, own, quantity),
                    sl_figures_value(measure, other, quantity)) *
               all.size / fmax(all.count, 1);
    }
    double objects = fabs(other->amount.count);
    double odds = odds_of(profile, measure, fabs(other->amount.size) / fmax(objects, 1));
    double each = quantity == SL_SIZE ? other->amount.size / fmax(objects, 1) : 1;
    double variance = sl_amount_of(own->variance, quantity);
    bool is_scant = own->amount.count < fmin(objects, FEW_SAMPLES * odds);
    return is_scant ? fmax(variance, objects * each * each * (odds - 1)) : variance;
}

/* Each side's figure is divided by its count. A side that counted none has nothing. */
static sl_change measure_means(const sl_diff *diff, const sl_figures figures[SL_SIDES],
                               const double counts[SL_SIDES], sl_quantity quantity)
{
    sl_change found = {0};
    double variance = 0;
    for (size_t side = 0; side < SL_SIDES; side++) {
        if (counts[side] == 0)
            continue;
        found.values[side] =
            round(sl_figures_value(diff->query.measure, &figures[side], quantity)) / counts[side];
        variance += variance_of(diff, figures, side, quantity) / counts[side] / counts[side];
    }
    found.change = found.values[SL_AFTER] - found.values[SL_BEFORE];
    found.error = sl_error_of((sl_amount){variance, 0}).size;
    found.is_within_error = diff->is_estimated && fabs(found.change) <= found.error;
    return found;
}

sl_change sl_diff_measure(const sl_diff *diff, const sl_figures figures[SL_SIDES],
                          sl_quantity quantity)
{
    return measure_means(diff, figures, (double[]){1, 1}, quantity);
}

static double requests_of(const sl_diff *diff, const sl_diff_row *row, size_t side)
{
    if (diff->query.key != SL_KEY_LABEL || row == &diff->total)
        return diff->total.requests[side];
    const sl_profile *profile = &diff->profiles[side];
    size_t named = sl_diff_naming_side(row);
    const char *label = sl_profile_text(&diff->profiles[named], row->rows[named]->key.name);
    const sl_label_costs *costs = sl_requests_of(
        &profile->requests, sl_string_set_find(&profile->symbols->texts, label, strlen(label)));
    return costs ? costs->count : 0;
}

static bool measure_row(const sl_diff *diff, sl_diff_row *row)
{
    bool has_changed = false;
    row->order = diff->query.order;
    for (size_t side = 0; diff->is_by_request && side < SL_SIDES; side++)
        row->requests[side] = requests_of(diff, row, side);
    for (sl_quantity quantity = 0; quantity < SL_QUANTITIES; quantity++) {
        row->changes[quantity] = sl_diff_measure(diff, row->figures, quantity);
        row->each[quantity] = measure_means(diff, row->figures, row->requests, quantity);
        has_changed |= row->changes[quantity].change != 0 || row->each[quantity].change != 0;
    }
    return has_changed;
}

/* ---- Stacks ---- */

static bool has_two_runtimes(const sl_diff *diff)
{
    return strcmp(sl_profile_process(&diff->profiles[SL_BEFORE], 0)->runtime,
                  sl_profile_process(&diff->profiles[SL_AFTER], 0)->runtime) != 0;
}

/* Gives each of a ranking's stacks its node, in an array that the caller frees. Which built-in
 * methods have a frame, and under which name, differs between versions of a runtime. */
static uint32_t *add_nodes(sl_diff *diff, size_t side, const sl_ranking *ranking)
{
    const sl_stack_table *stacks = &ranking->namer.methods.table;
    bool skips_built_in = has_two_runtimes(diff) && !ranking->namer.grouping.keeps_builtins;
    uint32_t *nodes = sl_zeroed((size_t)stacks->stacks.count + 1, sizeof *nodes);
    for (uint32_t id = 1; id <= stacks->stacks.count; id++) {
        const char *method = sl_ranking_text(ranking, sl_stack_table_top(stacks, id)->method);
        uint32_t name = sl_code_index_method(&diff->code[side], method);
        nodes[id] = nodes[sl_stack_table_callers(stacks, id)];
        if (!skips_built_in || !nodes[id] ||
            !sl_code_index_find(&diff->code[side], SL_KEY_METHOD, method))
            nodes[id] = sl_stack_table_push(&diff->stacks, nodes[id],
                                            sl_stack_table_marker(&diff->stacks, name));
    }
    return nodes;
}

static void add_stacks(sl_diff *diff, size_t side)
{
    const sl_ranking *ranking = sl_profile_ranking(&diff->profiles[side], 1);
    uint32_t *nodes = add_nodes(diff, side, ranking);
    sl_reach(&diff->stack_figures, diff->stacks.stacks.count);
    SL_FOR_EACH (const sl_row, row, &ranking->rows) {
        sl_figures *sides = sl_vector_at(&diff->stack_figures, nodes[row->key.name]);
        sl_figures_add(&sides[side], &row->figures);
    }
    free(nodes);
}

/* ---- Rows ---- */

static char *name_library(const sl_ranking *ranking, const sl_row *row)
{
    const char *name = sl_path_name(sl_ranking_text(ranking, row->key.name));
    const char *suffix = strstr(name, ".so.");
    return sl_format("%s/%.*s", sl_ranking_text(ranking, sl_ranking_frame(ranking, row)->package),
                     (int)(suffix ? (size_t)(suffix - name) : strlen(name)), name);
}

static sl_diff_key identify(sl_diff *diff, size_t side, const sl_row *row)
{
    const sl_ranking *ranking = sl_diff_ranking(diff, side);
    sl_key key = sl_ranking_key(ranking);
    const char *name = sl_ranking_text(ranking, row->key.name);
    sl_code_index *code = &diff->code[side];
    uint32_t id =
        key == SL_KEY_SITE || key == SL_KEY_FILE ? sl_code_index_find(code, key, name) : 0;
    if (id) {
        uint32_t partner = key == SL_KEY_SITE ? sl_code_line_at(code, id)->partner
                                              : sl_code_file_at(code, id)->partner;
        return side == SL_BEFORE && partner ? (sl_diff_key){partner, SL_AFTER}
                                            : (sl_diff_key){id, (uint32_t)side};
    }
    if (key == SL_KEY_METHOD)
        return (sl_diff_key){sl_code_index_method(code, name), OF_TEXTS};
    if (key == SL_KEY_CLASS || key == SL_KEY_OWNER)
        return (sl_diff_key){sl_code_stable_name(&diff->texts, name), OF_TEXTS};
    /* A library's folder has its gem's version, and its name may end in its own. */
    if (key == SL_KEY_LIBRARY)
        return (sl_diff_key){sl_intern_owned_text(&diff->texts, name_library(ranking, row)),
                             OF_TEXTS};
    /* With each Ruby, more of the standard library is gems. */
    const char *end = key == SL_KEY_GEM ? strstr(name, " (stdlib)") : NULL;
    size_t size = end ? (size_t)(end - name) : strlen(name);
    return (sl_diff_key){sl_need_id(sl_string_set_intern(&diff->texts, name, size)), OF_TEXTS};
}

static void add_rows(sl_diff *diff, size_t side, sl_table *rows)
{
    const sl_ranking *ranking = sl_diff_ranking(diff, side);
    uint32_t *nodes = add_nodes(diff, side, ranking);
    SL_FOR_EACH (const sl_row, row, &ranking->rows) {
        sl_diff_key key = sl_ranking_key(ranking) == SL_KEY_STACK
                              ? (sl_diff_key){nodes[row->key.name], OF_NODES}
                              : identify(diff, side, row);
        sl_diff_row *joined = sl_entry(rows, &key);
        sl_figures_add(&joined->figures[side], &row->figures);
        if (!joined->rows[side])
            joined->rows[side] = row;
    }
    diff->total.figures[side] = ranking->total;
    free(nodes);
}

static int compare_rows(const void *left_row, const void *right_row, void *context)
{
    const sl_diff *diff = context;
    const sl_diff_row *left = left_row;
    const sl_diff_row *right = right_row;
    sl_quantity first = diff->query.order;
    const sl_change *one = &sl_diff_changes(diff, left)[first];
    const sl_change *other = &sl_diff_changes(diff, right)[first];
    int order = one->is_within_error - other->is_within_error;
    if (!order)
        order = sl_descending(fabs(one->change), fabs(other->change));
    if (!order)
        order = sl_descending(one->change, other->change);
    if (!order)
        order = sl_descending(fabs(sl_diff_changes(diff, left)[!first].change),
                              fabs(sl_diff_changes(diff, right)[!first].change));
    if (!order)
        order = sl_descending(right->key.id, left->key.id);
    return order ? order : sl_descending(right->key.space, left->key.space);
}

static void join_rows(sl_diff *diff)
{
    sl_table rows = SL_TABLE_OF(sl_diff_row, sl_diff_key);
    for (size_t side = 0; side < SL_SIDES; side++)
        add_rows(diff, side, &rows);
    SL_FOR_EACH (sl_diff_row, row, &rows.entries) {
        if (measure_row(diff, row))
            sl_append(&diff->rows, row);
    }
    sl_table_free(&rows);
    if (diff->rows.count > 0)
        qsort_r(diff->rows.items, diff->rows.count, sizeof(sl_diff_row), compare_rows, diff);
    measure_row(diff, &diff->total);
}

/* ---- Reading ---- */

static void warn_of_both(sl_diff *diff)
{
    const sl_profile *before = &diff->profiles[SL_BEFORE];
    const sl_profile *after = &diff->profiles[SL_AFTER];
    const char *modes[] = {sl_profile_time_mode(before), sl_profile_time_mode(after)};
    if (diff->query.measure->subject->mode == SL_MODE_TIME &&
        strcmp(modes[SL_BEFORE], modes[SL_AFTER]) != 0)
        sl_append_format(&diff->warnings, "%s time is compared with %s time", modes[SL_BEFORE],
                         modes[SL_AFTER]);
    if (before->runs != after->runs)
        sl_append_format(&diff->warnings, "figures are sums, of %zu runs before and of %zu after",
                         before->runs, after->runs);
    bool is_empty = sl_diff_ranking(diff, SL_BEFORE)->rows.count == 0 &&
                    sl_diff_ranking(diff, SL_AFTER)->rows.count == 0;
    if (is_empty && before->filter.class_name)
        sl_append_format(&diff->warnings, "neither side has any of class %s",
                         before->filter.class_name);
}

static bool read_side(sl_diff *diff, const sl_diff_request *wanted, size_t side)
{
    static const char *const lacks[] = {[SL_MODE_ALLOC] = "objects",
                                        [SL_MODE_TIME] = "time",
                                        [SL_MODE_NATIVE] = "samples of malloc"};
    const sl_measure *measure = diff->query.measure;
    sl_profile *profile = &diff->profiles[side];
    sl_query query = sl_query_with_match(diff->query, &profile->filter);
    sl_profile_ask(profile, query);
    profile->wants_requests = query.key == SL_KEY_LABEL || profile->filter.label;
    if (wanted->wants_stacks) {
        /* The flame graph has the stacks whose own time is in the rows. */
        sl_filter scope = profile->filter;
        scope.match = query.match;
        sl_profile_ask(profile, (sl_query){measure, SL_KEY_STACK, query.to_app, .scope = scope});
    }
    sl_append(&profile->observers, &(sl_observer){sl_code_index_add, &diff->code[side]});
    if (!sl_profile_read(profile, wanted->paths[side].items, wanted->paths[side].count, false))
        return false;
    sl_profile_finish(profile);
    sl_profile_warn(profile, measure, profile->measures);
    diff->total.requests[side] =
        sl_requests_count(&profile->requests, &profile->symbols->texts, NULL, &profile->filter);
    sl_code_index_finish(&diff->code[side], &profile->symbols->stacks);
    diff->is_estimated |= sl_profile_is_estimated(profile, measure);
    SL_FOR_EACH (char *, warning, &profile->warnings)
        sl_append_format(&diff->warnings, "%s: %s", sl_side_names[side], *warning);
    if (!sl_profile_has(profile, measure))
        sl_say("%s has no %s; record with %s", sl_profile_process(profile, 0)->file,
               lacks[measure->subject->mode], sl_measure_options(measure));
    return sl_profile_has(profile, measure);
}

bool sl_diff_make(sl_diff *diff, const sl_diff_request *wanted)
{
    *diff = (sl_diff){.query = wanted->query,
                      .profiles = {sl_profile_new(wanted->filter), sl_profile_new(wanted->filter)},
                      .texts = sl_string_set_new(),
                      .code = {sl_code_index_new(&diff->texts), sl_code_index_new(&diff->texts)},
                      .rows = SL_VECTOR_OF(sl_diff_row),
                      .stacks = sl_stack_table_new(&diff->texts),
                      .stack_figures = SL_VECTOR_OF(sl_figures[SL_SIDES]),
                      .warnings = SL_VECTOR_OF(char *)};
    if (!read_side(diff, wanted, SL_BEFORE) || !read_side(diff, wanted, SL_AFTER))
        return false;
    diff->is_by_request = !wanted->wants_stacks && diff->total.requests[SL_BEFORE] > 0 &&
                          diff->total.requests[SL_AFTER] > 0;
    warn_of_both(diff);
    sl_code_match(diff->code);
    join_rows(diff);
    for (size_t side = 0; wanted->wants_stacks && side < SL_SIDES; side++)
        add_stacks(diff, side);
    return true;
}

void sl_diff_free(sl_diff *diff)
{
    for (size_t side = 0; side < SL_SIDES; side++) {
        sl_profile_free(&diff->profiles[side]);
        sl_code_index_free(&diff->code[side]);
    }
    sl_string_set_free(&diff->texts);
    sl_vector_free(&diff->rows);
    sl_stack_table_free(&diff->stacks);
    sl_vector_free(&diff->stack_figures);
    sl_free_texts(&diff->warnings);
}
