/* One view of two sets of recordings, with the rows of the same code side by side. */
#ifndef SL_COMPARE_DIFF_H
#define SL_COMPARE_DIFF_H

#include "analysis/profile.h"
#include "compare/matching.h"
#include "util/json_writer.h"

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
    sl_change changes[SL_QUANTITIES];
    sl_quantity order;

    /* Where the diff is by request. */
    double requests[SL_SIDES];
    sl_change each[SL_QUANTITIES];
} sl_diff_row;

typedef struct {
    sl_query query; /* each view has two figures, those of `sl_measure_quantity` */
    sl_profile profiles[SL_SIDES];
    sl_string_set texts;
    sl_code_index code[SL_SIDES];
    bool is_estimated;
    bool is_by_request; /* its rows are labels, or are of one, and both sides counted requests */
    sl_diff_row total;
    sl_vector rows;        /* sl_diff_row: the changed, from the biggest change that is no error */
    sl_stack_table stacks; /* those of both sides, by method */
    sl_vector stack_figures; /* each one's own for both sides, if stacks were asked for */
    sl_vector warnings;      /* char * */
} sl_diff;

typedef struct {
    sl_query query;
    const sl_filter *filter;
    bool wants_stacks;
    sl_vector paths[SL_SIDES]; /* char * */
} sl_diff_request;

extern const char *const sl_side_names[SL_SIDES];

/* Returns false after one line on stderr. The diff must be freed either way, and must not move. */
bool sl_diff_make(sl_diff *diff, const sl_diff_request *wanted);
void sl_diff_free(sl_diff *diff);

sl_change sl_diff_measure(const sl_diff *diff, const sl_figures figures[SL_SIDES],
                          sl_quantity quantity);

/* Prints the diff as text. Here and below, `top` is the rows to show, or 0 for all. */
void sl_diff_print(const sl_diff *diff, uint32_t top, FILE *out);

/* Writes the JSON, and leaves its object open. */
sl_json_writer sl_diff_begin_json(const sl_diff *diff, uint32_t top, FILE *out);

/* Appends the page to a vector of char, and may add warnings to the diff. Returns false after one
 * line on stderr. */
bool sl_diff_page(sl_diff *diff, uint32_t top, sl_vector *html);

static inline const sl_ranking *sl_diff_ranking(const sl_diff *diff, size_t side)
{
    return sl_profile_ranking(&diff->profiles[side], 0);
}

/* The changes that rows are sorted by. */
static inline const sl_change *sl_diff_changes(const sl_diff *diff, const sl_diff_row *row)
{
    return diff->is_by_request ? row->each : row->changes;
}

/* The side that a row is named by: the later, unless it is gone. */
static inline size_t sl_diff_naming_side(const sl_diff_row *row)
{
    return row->rows[SL_AFTER] ? SL_AFTER : SL_BEFORE;
}

#endif
