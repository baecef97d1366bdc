/* A diff as a page with a differential flame graph, which viewer/diff.js draws. */
#include <math.h>

#include "compare/diff.h"
#include "html/packing.h"
#include "html/viewer.h"

enum {
    BOXES_MAX = 200000,
};

/* A node with all that it calls. Box 0 is the root, and the others have their nodes' ids. */
typedef struct {
    sl_figures figures[SL_SIDES];
    double share; /* the biggest that it has of any total, and no smaller than a callee's */
    uint32_t row; /* in the page */
} box;

static box *sum_boxes(const sl_diff *diff)
{
    box *boxes = sl_zeroed((size_t)diff->stacks.stacks.count + 1, sizeof *boxes);
    for (uint32_t id = diff->stacks.stacks.count; id > 0; id--) {
        box *own = &boxes[id];
        box *caller = &boxes[sl_stack_table_callers(&diff->stacks, id)];
        for (size_t side = 0; side < SL_SIDES; side++) {
            sl_figures *figures = &own->figures[side];
            sl_amount total = diff->total.figures[side].amount;
            sl_figures_add(figures,
                           (const sl_figures *)sl_vector_at(&diff->stack_figures, id) + side);
            figures->total = figures->amount.size;
            sl_figures_add(&caller->figures[side], figures);
            own->share = fmax(own->share, fmax(fabs(figures->amount.count) / fmax(total.count, 1),
                                               fabs(figures->amount.size) / fmax(total.size, 1)));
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
    for (uint32_t id = 1; id <= diff->stacks.stacks.count; id++)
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
    sl_append_format(&diff->warnings,
                     "the flame graph leaves out %s, none above %.2g%% of a total; their "
                     "callers' figures include them",
                     sl_format_counted((double)left_out, "frame").text, 100 * share);
    return share;
}

static void add_box(sl_grid *grid, const sl_diff *diff, box *own, double caller, double name)
{
    sl_change size = sl_diff_measure(diff, own->figures, SL_SIZE);
    sl_change number = sl_diff_measure(diff, own->figures, SL_COUNT);
    own->row = (uint32_t)grid->row_count;
    sl_grid_add(grid, (double[]){caller, name, size.values[SL_BEFORE], size.values[SL_AFTER],
                                 round(size.error), number.values[SL_BEFORE],
                                 number.values[SL_AFTER], round(number.error)});
}

/* `texts` gets the names that the boxes have. */
static void pack_boxes(sl_diff *diff, sl_string_set *texts, sl_vector *html)
{
    sl_grid grid = sl_grid_new("boxes", "+caller name sizeBefore sizeAfter sizeError "
                                        "countBefore countAfter countError");
    box *boxes = sum_boxes(diff);
    double least_share = choose_least_share(diff, boxes);
    add_box(&grid, diff, boxes, 0, sl_intern_text(texts, "All"));
    for (uint32_t id = 1; id <= diff->stacks.stacks.count; id++) {
        const char *name = sl_text_at(&diff->texts, sl_stack_table_top(&diff->stacks, id)->method);
        if (boxes[id].share > least_share)
            add_box(&grid, diff, &boxes[id], boxes[sl_stack_table_callers(&diff->stacks, id)].row,
                    sl_intern_text(texts, name));
    }
    sl_pack_grid(html, &grid);
    sl_grid_free(&grid);
    free(boxes);
}

/* Stacks that allocate in the same cycles are watched or missed together. */
static void warn_of_light_mode(sl_diff *diff)
{
    bool is_light = false;
    for (size_t side = 0; side < SL_SIDES; side++) {
        SL_FOR_EACH (const sl_process, process, &diff->profiles[side].processes)
            is_light |= process->cycles_by_chance > 0;
    }
    if (is_light && diff->query.measure->knows_cycles)
        sl_append_format(&diff->warnings,
                         "with --alloc light the errors of the flame graph's boxes are rough; "
                         "go by those of the rows");
}

/* By the figure that the diff is not sorted by. */
static int compare_other_figures(const void *left_row, const void *right_row)
{
    const sl_diff_row *left = left_row;
    const sl_change *one = &left->changes[!left->order];
    const sl_change *other = &((const sl_diff_row *)right_row)->changes[!left->order];
    int order = one->is_within_error - other->is_within_error;
    return order ? order : sl_descending(fabs(one->change), fabs(other->change));
}

/* The page can switch to the other quantity, so the `top` rows by that are put after the first
 * `top`. Returns how many rows the page needs, or 0 for all. */
static uint32_t gather_rows(sl_diff *diff, uint32_t top)
{
    if (top == 0 || top >= diff->rows.count)
        return 0;
    size_t rest = diff->rows.count - top;
    qsort(sl_vector_at(&diff->rows, top), rest, sizeof(sl_diff_row), compare_other_figures);
    return top + (uint32_t)(rest < top ? rest : top);
}

static void put_quantities(sl_json_writer *json, const sl_measure *measure)
{
    sl_json_open(json, "quantities", '[');
    for (sl_quantity quantity = 0; quantity < SL_QUANTITIES; quantity++) {
        const sl_quantity_info *info = sl_measure_quantity(measure, quantity);
        sl_json_open(json, NULL, '{');
        sl_json_text(json, "field", info->field);
        sl_json_text(json, "title",
                     measure->subject->has_totals && quantity == SL_SIZE ? "Self time"
                                                                         : info->title);
        sl_json_text(json, "unit", sl_unit_names[info->unit]);
        sl_json_close(json, '}');
    }
    sl_json_close(json, ']');
}

bool sl_diff_page(sl_diff *diff, uint32_t top, sl_vector *html)
{
    if (!sl_viewer_begin(html))
        return false;
    warn_of_light_mode(diff);
    sl_string_set texts = sl_string_set_new();
    pack_boxes(diff, &texts, html);
    uint32_t rows = gather_rows(diff, top);
    sl_draft summary;
    sl_draft_open(&summary);
    sl_json_writer json = sl_diff_begin_json(diff, rows, summary.out);
    sl_json_integer(&json, "top", rows ? top : 0);
    sl_json_text(&json, "title", sl_filter_heading(&diff->profiles->filter, diff->query.measure));
    sl_json_owned_text(&json, "filter", sl_filter_describe(&diff->profiles->filter));
    put_quantities(&json, diff->query.measure);
    sl_pack_facts(html, &json, &summary, &texts);
    sl_string_set_free(&texts);
    sl_viewer_end_diff(html);
    return true;
}
