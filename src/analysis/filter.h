/* The filters that every command has: which processes, which time and which cells count. */
#ifndef SL_ANALYSIS_FILTER_H
#define SL_ANALYSIS_FILTER_H

#include <regex.h>

#include "analysis/measure.h"

/* What is NULL or 0 lets everything through. */
typedef struct {
    const uint32_t *pids;
    size_t pid_count;
    bool has_range;
    sl_range range; /* since the first process of the run began */

    const char *class_name;
    const char *thread;
    const char *label;  /* pairs as reports spell them, all of which a cell's label must have */
    const char *method; /* that must be somewhere in a cell's stack */

    /* The name that a cell's row has under this key must match. */
    const regex_t *match;
    const char *pattern; /* as it was typed */
    sl_key match_key;
    bool match_to_app;
} sl_filter;

bool sl_filter_keeps_process(const sl_filter *filter, uint32_t pid);

/* Whether it leaves out some of what a process did at one time. */
static inline bool sl_filter_picks_cells(const sl_filter *filter)
{
    return filter->class_name || filter->thread || filter->label || filter->method || filter->match;
}

/* Lists what the filter keeps, as in "the thread main, the time from 2 s on". It is empty if that
 * is everything. The caller frees it. */
char *sl_filter_describe(const sl_filter *filter);

/* What a measure's figures are called, which a range changes. */
const char *sl_filter_heading(const sl_filter *filter, const sl_measure *measure);

/* Whether a measure has all that the filter picks cells by. Time has no class, for example, and so
 * is not narrowed by one. */
bool sl_filter_applies_to(const sl_filter *filter, const sl_measure *measure);

/* Returns false, after one line on stderr, unless the filter applies to a measure. */
bool sl_filter_suits(const sl_filter *filter, const sl_measure *measure);

/* How a measure's cells are put into rows by a key. */
sl_grouping sl_grouping_of(const sl_measure *measure, sl_key key, bool to_app);

/* Whether a label has each of some pairs. Both are spelled as in "endpoint=a#b, plan=free". */
bool sl_label_has_pairs(const char *label, const char *pairs);

/* Steps from one pair of a label to the next, or to its end. */
const char *sl_label_next_pair(const char *pairs);

/* Whether a name matches, in full or as text shows it. */
bool sl_name_matches(const sl_namer *namer, sl_row_name name, const regex_t *match);

/* Tests the cells of one measure against a filter, and remembers its answers. */
typedef struct {
    sl_filter filter;
    const sl_measure *measure;
    sl_namer namer;
    sl_vector matches;      /* uint8_t, by name: 0 if unknown, or else 1 plus the answer */
    sl_vector is_in_method; /* bool, by stack */
} sl_cell_filter;

sl_cell_filter sl_cell_filter_new(const sl_filter *filter, const sl_measure *measure,
                                  const sl_stack_table *stacks);
void sl_cell_filter_free(sl_cell_filter *test);
bool sl_cell_filter_keeps(sl_cell_filter *test, const sl_cell *cell);

#endif
