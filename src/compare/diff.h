/* One view of two sets of recordings, with the rows of the same code side by side. */
#ifndef SL_COMPARE_DIFF_H
#define SL_COMPARE_DIFF_H

#include "compare/matching.h"
#include "report/report.h"

/* Each view has two figures. */
typedef enum {
    SL_DIFF_SIZE,   /* bytes, pause time or self time */
    SL_DIFF_NUMBER, /* objects, collections or total time */
    SL_DIFF_FIGURES,
} sl_diff_figure;

typedef struct {
    double values[SL_SIDES];
    double change;
    double error; /* half of the change's 95% interval, or 0 */
    bool is_within_error;
} sl_change;

typedef struct {
    uint32_t id;
    uint32_t space; /* that the id is of */
} sl_diff_key;

typedef struct {
    sl_diff_key key;
    sl_figures figures[SL_SIDES];
    const sl_row *rows[SL_SIDES]; /* the biggest of those that it is made of, or NULL */
    sl_change changes[SL_DIFF_FIGURES];
    sl_diff_figure order;
} sl_diff_row;

/* The stacks of both sides, by method. */
typedef struct {
    sl_stack_label key;
    sl_figures figures[SL_SIDES]; /* its own */
} sl_diff_node;

typedef struct {
    sl_report reports[SL_SIDES];
    sl_string_set texts;
    sl_code_index code[SL_SIDES];
    double odds[SL_SIDES]; /* the longest against an object being counted */
    sl_diff_figure order;
    bool is_estimated;
    sl_diff_row total;
    sl_vector rows;     /* sl_diff_row: the changed, from the biggest change that is no error */
    sl_table nodes;     /* sl_diff_node, if stacks were asked for; callers come first */
    sl_vector warnings; /* char * */
} sl_diff;

typedef struct {
    const sl_view *view;
    sl_query query;
    bool wants_stacks;
    sl_vector paths[SL_SIDES]; /* char * */
} sl_diff_request;

extern const char *const sl_side_names[SL_SIDES];

/* Returns false after one line on stderr. The diff must be freed either way, and must not move. */
bool sl_diff_make(sl_diff *diff, const sl_diff_request *wanted);
void sl_diff_free(sl_diff *diff);

sl_change sl_diff_measure(const sl_diff *diff, const sl_figures figures[SL_SIDES],
                          sl_diff_figure figure);

static inline const sl_ranking *sl_diff_ranking(const sl_diff *diff, size_t side)
{
    return sl_profile_ranking(&diff->reports[side].profile, 0);
}

static inline const char *sl_diff_title(const sl_diff *diff)
{
    const sl_view *view = diff->reports->view;
    return view->subject == SL_OF_OBJECTS ? view->title
           : view->subject == SL_OF_TIME  ? "Time"
                                          : "Collections";
}

/* The side that a row is named by: the later, unless it is gone. */
static inline size_t sl_diff_naming_side(const sl_diff_row *row)
{
    return row->rows[SL_AFTER] ? SL_AFTER : SL_BEFORE;
}

static inline size_t sl_diff_rows_shown(const sl_diff *diff, uint32_t top)
{
    return top && top < diff->rows.count ? top : diff->rows.count;
}

#endif
