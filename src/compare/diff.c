#include "compare/diff.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/message.h"
#include "compare/odds.h"
#include "util/alloc.h"

#define STANDARD_ERRORS 1.96
#define FEW_SAMPLES 20

/* Beside the ids of each side's lines or files. */
enum {
    OF_TEXTS = SL_SIDES,
    OF_NODES,
};

const char *const sl_side_names[SL_SIDES] = {"before", "after"};

/* ---- Changes and their errors ---- */

static double value_of(const sl_figures *figures, sl_diff_figure figure)
{
    return figure == SL_DIFF_SIZE
               ? sl_figures_size(figures)
               : figures->amount.objects + figures->collections + figures->time.total_ns;
}

/* A side that sampled few or none of a row's objects would claim to know it too well. So its
 * variance is at least what sampling the other side's objects would have. */
static double variance_of(const sl_diff *diff, const sl_figures figures[SL_SIDES], size_t side,
                          sl_diff_figure figure)
{
    const sl_profile *profile = &diff->reports[side].profile;
    const sl_figures *own = &figures[side];
    const sl_figures *other = &figures[SL_AFTER - side];
    if (diff->reports[side].view->subject == SL_OF_TIME)
        return fmax(value_of(own, figure), value_of(other, figure)) * profile->time.all.self_ns /
               fmax(profile->time.all.samples, 1);
    double objects = fabs(other->amount.objects);
    double each = figure == SL_DIFF_SIZE ? other->amount.bytes / fmax(objects, 1) : 1;
    double variance = figure == SL_DIFF_SIZE ? own->variance.bytes : own->variance.objects;
    bool is_scant = own->amount.objects < fmin(objects, FEW_SAMPLES * diff->odds[side]);
    return is_scant ? fmax(variance, objects * each * each * (diff->odds[side] - 1)) : variance;
}

sl_change sl_diff_measure(const sl_diff *diff, const sl_figures figures[SL_SIDES],
                          sl_diff_figure figure)
{
    sl_change found = {0};
    double variance = 0;
    for (size_t side = 0; side < SL_SIDES; side++) {
        found.values[side] = round(value_of(&figures[side], figure));
        variance += variance_of(diff, figures, side, figure);
    }
    found.change = found.values[SL_AFTER] - found.values[SL_BEFORE];
    found.error = STANDARD_ERRORS * sqrt(variance);
    found.is_within_error = diff->is_estimated && fabs(found.change) <= found.error;
    return found;
}

static bool measure_row(const sl_diff *diff, sl_diff_row *row)
{
    row->order = diff->order;
    for (sl_diff_figure figure = 0; figure < SL_DIFF_FIGURES; figure++)
        row->changes[figure] = sl_diff_measure(diff, row->figures, figure);
    return row->changes[SL_DIFF_SIZE].change != 0 || row->changes[SL_DIFF_NUMBER].change != 0;
}

/* ---- Stacks ---- */

static bool has_two_runtimes(const sl_diff *diff)
{
    return strcmp(sl_profile_process(&diff->reports[SL_BEFORE].profile, 0)->runtime,
                  sl_profile_process(&diff->reports[SL_AFTER].profile, 0)->runtime) != 0;
}

/* Gives each of a ranking's stacks its node, in an array that the caller frees. Which built-in
 * methods have a frame, and under which name, differs between versions of a runtime. */
static uint32_t *add_nodes(sl_diff *diff, size_t side, const sl_ranking *ranking)
{
    const sl_table *stacks = &ranking->labels.stacks;
    bool skips_built_in = has_two_runtimes(diff) && ranking->query.subject != SL_OF_TIME;
    uint32_t *nodes = sl_zeroed(stacks->count + 1, sizeof *nodes);
    for (uint32_t id = 1; id <= stacks->count; id++) {
        const sl_stack_label *stack = sl_table_entry(stacks, id);
        const char *method = sl_ranking_text(ranking, stack->method);
        sl_stack_label key = {nodes[stack->callers],
                              sl_code_index_method(&diff->code[side], method)};
        nodes[id] = key.callers;
        if (skips_built_in && key.callers &&
            sl_code_index_find(&diff->code[side], SL_KEY_METHOD, method))
            continue;
        nodes[id] = sl_need_id(sl_table_intern(&diff->nodes, &key));
    }
    return nodes;
}

static void add_stacks(sl_diff *diff, size_t side)
{
    const sl_ranking *ranking = sl_profile_ranking(&diff->reports[side].profile, 1);
    uint32_t *nodes = add_nodes(diff, side, ranking);
    for (size_t i = 0; i < ranking->rows.count; i++) {
        const sl_row *row = sl_ranking_row(ranking, i);
        sl_diff_node *node = sl_table_entry(&diff->nodes, nodes[row->key.label]);
        sl_figures_add(&node->figures[side], &row->figures);
    }
    free(nodes);
}

/* ---- Rows ---- */

static sl_diff_key identify(sl_diff *diff, size_t side, sl_key key, const char *name)
{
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
    /* With each Ruby, more of the standard library is gems. */
    const char *end = key == SL_KEY_GEM ? strstr(name, " (stdlib)") : NULL;
    size_t size = end ? (size_t)(end - name) : strlen(name);
    return (sl_diff_key){sl_need_id(sl_string_set_intern(&diff->texts, name, size)), OF_TEXTS};
}

static void add_rows(sl_diff *diff, size_t side, sl_table *rows)
{
    const sl_ranking *ranking = sl_diff_ranking(diff, side);
    uint32_t *nodes = add_nodes(diff, side, ranking);
    for (size_t i = 0; i < ranking->rows.count; i++) {
        const sl_row *row = sl_ranking_row(ranking, i);
        sl_diff_key key = ranking->query.key == SL_KEY_STACK
                              ? (sl_diff_key){nodes[row->key.label], OF_NODES}
                              : identify(diff, side, ranking->query.key,
                                         sl_ranking_text(ranking, row->key.label));
        sl_diff_row *joined = sl_table_entry(rows, sl_need_id(sl_table_intern(rows, &key)));
        sl_figures_add(&joined->figures[side], &row->figures);
        if (!joined->rows[side])
            joined->rows[side] = row;
    }
    diff->total.figures[side] = ranking->total;
    free(nodes);
}

static int descending(double left, double right)
{
    return (left < right) - (left > right);
}

static int compare_rows(const void *left_row, const void *right_row)
{
    const sl_diff_row *left = left_row;
    const sl_diff_row *right = right_row;
    const sl_change *one = &left->changes[left->order];
    const sl_change *other = &right->changes[left->order];
    int order = one->is_within_error - other->is_within_error;
    if (!order)
        order = descending(fabs(one->change), fabs(other->change));
    if (!order)
        order = descending(one->change, other->change);
    if (!order)
        order = descending(fabs(left->changes[!left->order].change),
                           fabs(right->changes[!left->order].change));
    if (!order)
        order = descending(right->key.id, left->key.id);
    return order ? order : descending(right->key.space, left->key.space);
}

static void join_rows(sl_diff *diff)
{
    sl_table rows = SL_TABLE_OF(sl_diff_row, sl_diff_key);
    for (size_t side = 0; side < SL_SIDES; side++)
        add_rows(diff, side, &rows);
    for (uint32_t id = 1; id <= rows.count; id++) {
        if (measure_row(diff, sl_table_entry(&rows, id)))
            sl_need(sl_vector_push(&diff->rows, sl_table_entry(&rows, id)));
    }
    sl_table_free(&rows);
    sl_vector_sort(&diff->rows, compare_rows);
    measure_row(diff, &diff->total);
}

/* ---- Reading ---- */

static void warn(sl_diff *diff, char *text)
{
    sl_need(sl_vector_push(&diff->warnings, &text));
}

static void warn_of_both(sl_diff *diff, const sl_diff_request *wanted)
{
    const sl_profile *before = &diff->reports[SL_BEFORE].profile;
    const sl_profile *after = &diff->reports[SL_AFTER].profile;
    const char *modes[] = {sl_time_profile_mode(&before->time), sl_time_profile_mode(&after->time)};
    if (wanted->view->subject == SL_OF_TIME && strcmp(modes[SL_BEFORE], modes[SL_AFTER]) != 0)
        warn(diff,
             sl_format("%s time is compared with %s time", modes[SL_BEFORE], modes[SL_AFTER]));
    if (before->runs != after->runs)
        warn(diff, sl_format("figures are sums, of %zu runs before and of %zu after", before->runs,
                             after->runs));
    bool is_empty = sl_diff_ranking(diff, SL_BEFORE)->rows.count == 0 &&
                    sl_diff_ranking(diff, SL_AFTER)->rows.count == 0;
    if (is_empty && wanted->query.only_class)
        warn(diff, sl_format("neither side has any of class %s", wanted->query.only_class));
}

typedef struct {
    sl_diff *diff;
    size_t side;
} reading;

static void see(void *context, const sl_recording *recording, const sl_census *census)
{
    const reading *read = context;
    sl_code_index_add(&read->diff->code[read->side], recording, census);
    read->diff->odds[read->side] = fmax(read->diff->odds[read->side], sl_longest_odds(recording));
}

static bool read_side(sl_diff *diff, const sl_diff_request *wanted, size_t side)
{
    sl_report *report = &diff->reports[side];
    sl_profile *profile = &report->profile;
    *report = sl_report_new(wanted->view, wanted->query, 1);
    sl_query stacks = report->query;
    stacks.key = SL_KEY_STACK;
    if (wanted->wants_stacks)
        sl_profile_ask(profile, stacks);
    profile->onlooker = (sl_onlooker){see, &(reading){diff, side}};
    bool is_read =
        sl_report_add_files(report, wanted->paths[side].items, wanted->paths[side].count, false);
    profile->onlooker = (sl_onlooker){0};
    if (!is_read)
        return false;
    sl_report_finish(report);
    sl_code_index_finish(&diff->code[side]);
    sl_subject subject = wanted->view->subject;
    diff->is_estimated |=
        subject == SL_OF_TIME || (subject == SL_OF_OBJECTS && profile->is_estimated);
    for (size_t i = 0; i < profile->warnings.count; i++)
        warn(diff, sl_format("%s: %s", sl_side_names[side],
                             *(char **)sl_vector_at(&profile->warnings, i)));
    const char *file = sl_profile_process(profile, 0)->file;
    if (subject == SL_OF_OBJECTS && !sl_profile_has_objects(profile))
        sl_say("%s has no objects; record with --alloc exact, or try --view time or gc", file);
    else if (subject == SL_OF_TIME && sl_time_profile_is_empty(&profile->time))
        sl_say("%s has no time; record with --time cpu or --time wall", file);
    else
        return true;
    return false;
}

bool sl_diff_make(sl_diff *diff, const sl_diff_request *wanted)
{
    *diff = (sl_diff){.texts = sl_string_set_new(),
                      .code = {sl_code_index_new(&diff->texts), sl_code_index_new(&diff->texts)},
                      .order = wanted->query.sorts_by_objects ? SL_DIFF_NUMBER : SL_DIFF_SIZE,
                      .rows = SL_VECTOR_OF(sl_diff_row),
                      .nodes = SL_TABLE_OF(sl_diff_node, sl_stack_label),
                      .warnings = SL_VECTOR_OF(char *)};
    if (!read_side(diff, wanted, SL_BEFORE) || !read_side(diff, wanted, SL_AFTER))
        return false;
    warn_of_both(diff, wanted);
    sl_code_match(diff->code);
    join_rows(diff);
    for (size_t side = 0; wanted->wants_stacks && side < SL_SIDES; side++)
        add_stacks(diff, side);
    return true;
}

void sl_diff_free(sl_diff *diff)
{
    for (size_t side = 0; side < SL_SIDES; side++) {
        sl_report_free(&diff->reports[side]);
        sl_code_index_free(&diff->code[side]);
    }
    sl_string_set_free(&diff->texts);
    sl_vector_free(&diff->rows);
    sl_table_free(&diff->nodes);
    sl_free_texts(&diff->warnings);
}
