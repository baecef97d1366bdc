/* The figures of `slotlight top`: a profile's answers by name, in a form that can be added up and
 * subtracted from one reading to the next. */
#ifndef SL_TOP_ACTIVITY_H
#define SL_TOP_ACTIVITY_H

#include "analysis/profile.h"

typedef enum {
    SL_TOP_OBJECT_RATE,
    SL_TOP_BYTE_RATE,
    SL_TOP_OBJECTS, /* since the start of the first piece that was read */
    SL_TOP_LIVE_OBJECTS,
    SL_TOP_LIVE_BYTES,
    SL_TOP_GROWTH,
    SL_TOP_NATIVE_BYTES, /* it is shown only when the rows are sorted by it */
    SL_TOP_COLUMNS,
} sl_top_column;

/* What the rows are of. Activities that are added up must share one. */
typedef struct {
    sl_filter filter;
    sl_key key;
    bool to_app;
    sl_string_set names;
} sl_top_query;

typedef struct {
    double values[SL_TOP_COLUMNS];
    double bytes;         /* of SL_TOP_OBJECTS */
    double variance;      /* of SL_TOP_OBJECTS, if it is an estimate */
    double rate_variance; /* of SL_TOP_OBJECT_RATE */
} sl_top_row;

typedef struct {
    sl_vector rows;     /* sl_top_row, by its id in the query's names; some may be all 0 */
    sl_vector warnings; /* char * */
    bool is_estimated;
    double collections, full_collections, pause_ns;

    double collection_rate;
    double paused_share; /* summed over the processes */

    char *title; /* of the first process */
    size_t processes, running;
    double resident_bytes; /* a shared page counts once */
    bool is_proportional;  /* so it is less than the sum of resident sizes */
    double limit_bytes;    /* the container's, or 0 */
} sl_activity;

sl_activity sl_activity_new(void);

/* Leaves it as new. */
void sl_activity_clear(sl_activity *activity);

/* Makes a profile that asks what `sl_activity_take` needs. */
sl_profile sl_activity_ask(const sl_top_query *query);

/* Fills a new activity with all but the rates, once that profile has its recordings. Returns the
 * seconds that those cover. */
double sl_activity_take(sl_activity *activity, sl_profile *profile, sl_top_query *query);

/* Adds what was allocated and collected, or with a factor of -1 subtracts it. */
void sl_activity_add_counts(sl_activity *sum, const sl_activity *more, double factor);

/* Adds to the rates what was allocated and collected in so many seconds. */
void sl_activity_add_rates(sl_activity *sum, const sl_activity *counts, double seconds);

/* Adds processes, with their rates and what is alive in them. */
void sl_activity_add_processes(sl_activity *sum, const sl_activity *more);

#endif
