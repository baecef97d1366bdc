/* Tells a leak from its look-alikes, by when a site's survivors were made.
 *
 * A leak's survivors come from most parts of the work since it began, the late ones too, and do not
 * take the place of older ones. A table's come from a few steps. Those of a cache, a queue or work
 * in hand come from the latest parts alone. What came of loading is left out. */
#ifndef SL_ANALYSIS_LEAKS_H
#define SL_ANALYSIS_LEAKS_H

#include "analysis/survivors.h"

typedef struct {
    sl_amount amount;  /* all that has leaked */
    sl_amount live;    /* what its origins have alive, which may be more */
    sl_slices bytes;   /* the amount's, by when they were made */
    sl_census census;  /* at which it was counted */
    double onset;      /* a position */
    bool is_container; /* its objects are few, and grow */
    bool is_confirmed; /* a full collection has shown that it is no garbage */
} sl_leak;

typedef struct {
    sl_work_clock clock;
    sl_survivors_by_site survivors;
    sl_leak *by_site;  /* with no bytes where there is none */
    sl_growth *growth; /* by origin */

    bool is_too_short; /* for what has the shape of a leak to be one */
    bool is_short;     /* for the lack of a leak to mean much */
    bool is_unseen;    /* most of the work came after the last collection */

    /* The biggest site that piles up and could not be judged: because the process then rested, as
     * one does that has loaded data, or else for want of a full collection. */
    bool has_rested;
    size_t doubtful_origin;
    double doubtful_bytes;
} sl_leaks;

/* `stack_ids` maps the recording's stacks to those of the table. `loaded_ns` is when a parent
 * forked its first worker, or else 0. */
sl_leaks sl_leaks_find(const sl_recording *recording, const sl_stack_table *stacks,
                       const uint32_t *stack_ids, uint64_t loaded_ns);
void sl_leaks_free(sl_leaks *leaks);

/* The leak that an origin is part of, or NULL. */
const sl_leak *sl_leak_of(const sl_leaks *leaks, size_t origin);

#endif
