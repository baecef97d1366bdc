/* The table of measures: all that can be broken down by stack. Nothing else lists them. The
 * report's views, the page, the exports and `diff` are made from its rows. */
#ifndef SL_ANALYSIS_MEASURE_H
#define SL_ANALYSIS_MEASURE_H

#include "analysis/cost.h"
#include "analysis/keys.h"
#include "util/units.h"

typedef enum {
    SL_MEASURE_ALLOCATED,
    SL_MEASURE_LIVE,
    SL_MEASURE_PEAK,
    SL_MEASURE_LIFETIMES,
    SL_MEASURE_GROWTH,
    SL_MEASURE_DEGRADED,
    SL_MEASURE_PINNED,
    SL_MEASURE_BUFFERS,
    SL_MEASURE_STRAGGLERS,
    SL_MEASURE_GC,
    SL_MEASURE_TIME,
    SL_MEASURE_GVL,
    SL_MEASURE_JIT,
    SL_MEASURE_REQUIRES,
    SL_MEASURE_REQUESTS,
    SL_MEASURE_NATIVE,
    SL_MEASURE_NATIVE_GROWTH,
    SL_MEASURE_NATIVE_ALLOCATED,
    SL_MEASURE_NATIVE_LOST,
    SL_MEASURE_SHARING,
    SL_MEASURES,
} sl_measure_id;

/* What a range of time makes of a measure. */
typedef enum {
    SL_TIMING_WHOLE_RUN, /* nothing: it is of the whole run */
    SL_TIMING_FLOW,      /* what accrued in the range */
    SL_TIMING_LEVEL,     /* its costs are changes, and their sum at the range's end counts */
    SL_TIMING_CHANGE,    /* how the measure `level` changed over the range */
} sl_timing;

/* Which option of `slotlight run` records a measure. */
typedef enum {
    SL_MODE_ANY,
    SL_MODE_ALLOC,
    SL_MODE_TIME,
    SL_MODE_NATIVE,
} sl_mode;

enum {
    SL_PARTS_MAX = 5,
};

typedef struct {
    sl_unit unit;
    const char *field;   /* in JSON */
    const char *heading; /* of its column in text */
    const char *title;   /* in the page */
} sl_quantity_info;

/* A piece of a measure that has a column of its own, such as the time spent blocked. */
typedef struct {
    const char *group; /* the JSON object that holds it, or NULL */
    const char *field;
    const char *heading;
} sl_part;

/* What several measures have in common because they count the same things. */
typedef struct {
    const char *noun; /* for one of those */
    sl_quantity_info quantities[SL_QUANTITIES];
    sl_mode mode;
    unsigned keys; /* a bit for each that it can be grouped and filtered by */
    sl_key default_key;
    const char *path_field; /* what its cells' paths are */

    /* A row has a total with what it called, and built-in methods are charged themselves. */
    bool has_totals;
} sl_subject;

typedef struct {
    const char *name;
    const sl_subject *subject;
    void (*read)(const sl_cost_reader *reader);
    sl_timing timing;
    sl_measure_id level; /* for SL_TIMING_CHANGE */

    /* Its costs say in which GC cycle their objects were made, which light mode's error needs. */
    bool knows_cycles;
    bool is_occasional;   /* the page leaves it out if it is empty, though it can be exported */
    bool has_part_shares; /* text shows its parts as shares of the count */
    bool has_part_sizes;  /* or as sizes, and only if some row has one */
    sl_part parts[SL_PARTS_MAX];

    /* For `slotlight report`. With a question it gets a view, unless one is written for it. */
    const char *view;
    const char *question;
    const char *heading;
    const char *footnote;

    /* For the page, which leaves out a measure that has no title. */
    const char *title;
    const char *meaning;
    const char *meaning_in_range;

    /* With these, `export` and `diff` take its view, and the page lists it even if it is empty. */
    const char *export_titles[SL_QUANTITIES];
    const char *pprof_types[SL_QUANTITIES];
} sl_measure;

extern const sl_measure sl_measures[SL_MEASURES];

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name */
#define SL_FOR_EACH_MEASURE(measure)                                                               \
    for (const sl_measure *measure = sl_measures; (measure) < sl_measures + SL_MEASURES;           \
         (measure)++)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline size_t sl_measure_index(const sl_measure *measure)
{
    return (size_t)(measure - sl_measures);
}

/* A set of measures has one bit for each. */
static inline unsigned sl_measure_bit(const sl_measure *measure)
{
    return 1U << sl_measure_index(measure);
}

static inline bool sl_measure_has_key(const sl_measure *measure, sl_key key)
{
    return measure->subject->keys >> key & 1;
}

/* Whether it matters when each of a measure's costs accrued. */
static inline bool sl_measure_has_times(const sl_measure *measure)
{
    return measure->timing == SL_TIMING_FLOW || measure->timing == SL_TIMING_LEVEL;
}

static inline bool sl_measure_is_exported(const sl_measure *measure)
{
    return measure->pprof_types[SL_SIZE] != NULL;
}

/* What a row's total is called, where rows have them. */
extern const sl_quantity_info sl_total_quantity;

/* What `--sort` means by a quantity: the size, or the count, or where rows have totals those. */
const sl_quantity_info *sl_measure_quantity(const sl_measure *measure, sl_quantity quantity);

/* The options of `slotlight run` that record a measure: all of them, and one to suggest. */
const char *sl_measure_options(const sl_measure *measure);
const char *sl_measure_option(const sl_measure *measure);

#endif
