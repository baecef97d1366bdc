/* A diff as a page with a differential flame graph, which viewer/diff.js draws. */
#include "compare/diff_output.h"

#include "base/message.h"

#if SL_HAVE_JSON_C && SL_HAVE_ZLIB

#include "html/packing.h"
#include "html/viewer.h"
#include "report/json_fields.h"
#include "report/words.h"

enum {
    BOXES_MAX = 200000,
};

/* A node with all that it calls. Box 0 is the root, and the others have their nodes' ids. */
typedef struct {
    sl_figures figures[SL_SIDES];
    double share; /* the biggest that it has of any total, and no smaller than a callee's */
    uint32_t row; /* in the page */
} box;

static const sl_diff_node *node_at(const sl_diff *diff, uint32_t id)
{
    return sl_table_entry(&diff->nodes, id);
}

static box *sum_boxes(const sl_diff *diff)
{
    box *boxes = sl_zeroed(diff->nodes.count + 1, sizeof *boxes);
    for (uint32_t id = diff->nodes.count; id > 0; id--) {
        box *own = &boxes[id];
        box *caller = &boxes[node_at(diff, id)->key.callers];
        for (size_t side = 0; side < SL_SIDES; side++) {
            sl_figures *figures = &own->figures[side];
            const sl_figures *total = &diff->total.figures[side];
            sl_figures_add(figures, &node_at(diff, id)->figures[side]);
            figures->time.total_ns = figures->time.self_ns;
            sl_figures_add(&caller->figures[side], figures);
            double number = fabs(figures->amount.objects + figures->collections) /
                            fmax(total->amount.objects + total->collections, 1);
            double size = fabs(sl_figures_size(figures)) / fmax(sl_figures_size(total), 1);
            own->share = fmax(own->share, fmax(number, size));
        }
        caller->share = fmax(caller->share, own->share);
    }
    /* The total's error can be less than the sum of its parts'. */
    for (size_t side = 0; side < SL_SIDES; side++)
        boxes->figures[side] = diff->total.figures[side];
    return boxes;
}

static size_t count_above(const sl_diff *diff, const box *boxes, double share)
{
    size_t count = 0;
    for (uint32_t id = 1; id <= diff->nodes.count; id++)
        count += boxes[id].share > share;
    return count;
}

/* The share that a box must be above. */
static double choose_least_share(sl_diff *diff, const box *boxes)
{
    double share = 0;
    while (count_above(diff, boxes, share) > BOXES_MAX)
        share = share > 0 ? share * 2 : 1e-9;
    if (share == 0)
        return 0;
    size_t left_out = count_above(diff, boxes, 0) - count_above(diff, boxes, share);
    char *warning = sl_format("the flame graph leaves out %s, none above %.2g%% of a total; their "
                              "callers' figures include them",
                              sl_format_counted((double)left_out, "frame").text, 100 * share);
    sl_need(sl_vector_push(&diff->warnings, &warning));
    return share;
}

static void add_box(sl_grid *grid, const sl_diff *diff, box *own, double caller, double name)
{
    sl_change size = sl_diff_measure(diff, own->figures, SL_DIFF_SIZE);
    sl_change number = sl_diff_measure(diff, own->figures, SL_DIFF_NUMBER);
    own->row = (uint32_t)grid->rows.count;
    sl_grid_add(grid,
                (double[]){caller, name, size.values[SL_BEFORE], size.values[SL_AFTER], size.error,
                           number.values[SL_BEFORE], number.values[SL_AFTER], number.error});
}

/* Returns the names that the boxes have. */
static json_object *pack_boxes(sl_diff *diff, sl_vector *html)
{
    sl_grid grid = sl_grid_new("boxes", "+caller name sizeBefore sizeAfter sizeError "
                                        "countBefore countAfter countError");
    json_object *texts = sl_need(json_object_new_array());
    uint32_t *names = sl_zeroed(sl_string_set_count(&diff->texts) + 1, sizeof *names);
    box *boxes = sum_boxes(diff);
    double least_share = choose_least_share(diff, boxes);
    append(texts, json_object_new_string("All"));
    add_box(&grid, diff, boxes, 0, 0);
    for (uint32_t id = 1; id <= diff->nodes.count; id++) {
        const sl_diff_node *node = node_at(diff, id);
        if (boxes[id].share <= least_share)
            continue;
        if (!names[node->key.method]) {
            names[node->key.method] = (uint32_t)json_object_array_length(texts);
            append(texts, json_object_new_string(sl_string_set_at(&diff->texts, node->key.method)));
        }
        add_box(&grid, diff, &boxes[id], boxes[node->key.callers].row, names[node->key.method]);
    }
    sl_pack_grid(html, &grid);
    sl_grid_free(&grid);
    free(boxes);
    free(names);
    return texts;
}

/* Stacks that allocate in the same cycles are watched or missed together. */
static void warn_of_light_mode(sl_diff *diff)
{
    bool is_light = false;
    for (size_t side = 0; side < SL_SIDES; side++) {
        const sl_profile *profile = &diff->reports[side].profile;
        for (size_t i = 0; i < profile->processes.count; i++)
            is_light |= sl_profile_process(profile, i)->cycles_by_chance > 0;
    }
    if (!is_light || diff->reports->view->subject != SL_OF_OBJECTS)
        return;
    char *warning = sl_format("with --alloc light the errors of the flame graph's boxes are rough; "
                              "go by those of the rows");
    sl_need(sl_vector_push(&diff->warnings, &warning));
}

/* By the figure that the diff is not sorted by. */
static int compare_other_figures(const void *left_row, const void *right_row)
{
    const sl_diff_row *left = left_row;
    const sl_change *one = &left->changes[!left->order];
    const sl_change *other = &((const sl_diff_row *)right_row)->changes[!left->order];
    if (one->is_within_error != other->is_within_error)
        return one->is_within_error - other->is_within_error;
    return (fabs(one->change) < fabs(other->change)) - (fabs(one->change) > fabs(other->change));
}

/* The page can switch to the other figure, so the `top` rows by that are put after the first `top`.
 * Returns how many rows the page needs, or 0 for all. */
static uint32_t gather_rows(sl_diff *diff, uint32_t top)
{
    if (top == 0 || top >= diff->rows.count)
        return 0;
    size_t rest = diff->rows.count - top;
    qsort(sl_vector_at(&diff->rows, top), rest, sizeof(sl_diff_row), compare_other_figures);
    return top + (uint32_t)(rest < top ? rest : top);
}

bool sl_diff_page(sl_diff *diff, uint32_t top, sl_vector *html)
{
    warn_of_light_mode(diff);
    const sl_report *report = diff->reports;
    sl_viewer_begin(html);
    json_object *texts = pack_boxes(diff, html);
    uint32_t rows = gather_rows(diff, top);
    json_object *facts = sl_diff_json(diff, rows);
    put_count(facts, "top", rows ? top : 0);
    put(facts, "texts", texts);
    put_text(facts, "title", sl_diff_title(diff));
    put_text(facts, "class", report->query.only_class ? report->query.only_class : "");
    const char *text = sl_need((void *)text_of(facts));
    sl_pack_bytes(html, "facts", text, strlen(text));
    json_object_put(facts);
    sl_viewer_end_diff(html);
    return true;
}

#else

bool sl_diff_page(sl_diff *diff, uint32_t top, sl_vector *html)
{
    (void)diff, (void)top, (void)html;
    sl_say("a page needs json-c and zlib: apt-get install libjson-c-dev zlib1g-dev, then install "
           "Slotlight again");
    return false;
}

#endif
