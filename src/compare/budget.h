/* A budget file, parsed. The parser reads only the bytes that it is given, which are untrusted.
 *
 *   [optional] FIGURE [per request] <= AMOUNT [in class NAME] [in method NAME]
 *                                             [in label KEY=VALUE, ...]  */
#ifndef SL_COMPARE_BUDGET_H
#define SL_COMPARE_BUDGET_H

#include "analysis/measure.h"

enum {
    SL_BUDGET_BYTES_MAX = 1000000,
    SL_BUDGET_LIMITS_MAX = 1000,
    SL_BUDGET_NAME_MAX = 1000,
};

typedef enum {
    SL_FIGURE_OBJECTS,
    SL_FIGURE_BYTES,
    SL_FIGURE_LIVE_OBJECTS,
    SL_FIGURE_LIVE_BYTES,
    SL_FIGURE_NATIVE_BYTES,
    SL_FIGURE_CPU,
    SL_FIGURE_GC_COUNT,
    SL_FIGURE_GC_TOTAL,
    SL_FIGURE_GC_LONGEST,
    SL_FIGURE_GC_PERCENTILE,
    SL_FIGURE_COUNT,
} sl_figure;

typedef enum {
    SL_SCOPE_CLASS,
    SL_SCOPE_METHOD,
    SL_SCOPE_LABEL,
    SL_SCOPE_COUNT,
} sl_scope;

typedef struct {
    const char *name;
    sl_measure_id measure;
    sl_quantity quantity;
} sl_figure_info;

extern const sl_figure_info sl_budget_figures[SL_FIGURE_COUNT];
extern const char *const sl_scope_names[SL_SCOPE_COUNT];

typedef struct {
    const char *file;
    size_t line; /* from 1 */
    char *text;  /* as it was typed, without its comment */
    sl_figure figure;
    double percentile; /* above 0 and up to 100, which the longest pause is */
    double most;       /* a whole number of the figure's unit */
    bool is_optional;
    bool is_per_request;
    char *names[SL_SCOPE_COUNT]; /* or NULL; a label's pairs are spelled as in a report */
} sl_limit;

typedef struct {
    sl_vector limits; /* sl_limit */
} sl_budget;

/* Parses the text of a file, in UTF-8 or in UTF-16 with a byte order mark. The budget must be freed
 * even if that fails. */
bool sl_budget_parse(sl_budget *budget, const char *file, const char *bytes, size_t size);
void sl_budget_free(sl_budget *budget);

static inline const sl_measure *sl_figure_measure(sl_figure figure)
{
    return &sl_measures[sl_budget_figures[figure].measure];
}

static inline sl_unit sl_figure_unit(sl_figure figure)
{
    return sl_figure_measure(figure)->subject->quantities[sl_budget_figures[figure].quantity].unit;
}

#endif
