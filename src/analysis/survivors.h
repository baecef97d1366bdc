/* When the objects that are still alive were made, for each site that has some.
 *
 * A site here is a line, the method that it called, the application's line that led to it, and a
 * class. In a sample, sites with too few objects to judge are pooled: by the application's line, or
 * else by their label. */
#ifndef SL_ANALYSIS_SURVIVORS_H
#define SL_ANALYSIS_SURVIVORS_H

#include "analysis/cost.h"
#include "analysis/stack_table.h"
#include "analysis/work_clock.h"

/* The collections at which survivors are counted. Some may be the same. */
typedef enum {
    SL_AT_END,
    SL_AT_LAST_OWN, /* the last that the program ran itself, before its holders could go away */
    SL_AT_LAST_OWN_FULL,
    SL_CENSUSES,
} sl_census;

/* A cohort is the objects whose first collection is in one slice. Each array has the quantities of
 * an amount. Objects that came of loading are in none of them. */
typedef struct {
    sl_slices made[SL_QUANTITIES];              /* by their own time */
    sl_slices born[SL_QUANTITIES];              /* by cohort */
    sl_slices kept[SL_CENSUSES][SL_QUANTITIES]; /* by cohort */
    sl_slices change[SL_QUANTITIES];            /* of what is alive, by the collection's slice */
    double made_widths; /* the sum over its objects of how inexactly each is timed */

    /* Of all its objects, loaded or not. */
    sl_slices births;
    sl_slices young_gains; /* bytes, which in a slice with births are those objects' first sizes */
    sl_slices old_gains;
    double live_bytes[SL_CENSUSES];
    double weight; /* the objects that one of its counted survivors stands for */
} sl_site_history;

/* Whether a site's objects went away as the program ended. */
static inline bool sl_site_is_gone(const sl_site_history *site)
{
    return site->live_bytes[SL_AT_END] < site->live_bytes[SL_AT_LAST_OWN] / 10;
}

typedef struct {
    size_t collections[SL_CENSUSES]; /* from 1, or 0 if there is none */
    double *positions;               /* by collection */
    double cohort_ends[SL_SLICES];   /* where each cohort's last collection is, or -1 for none */
    sl_slices watched;               /* 1, except in light mode */
    double made_objects;             /* since loading, by all sites */
    double kept_objects;
    double kept_bytes; /* with what was loaded */

    sl_vector sites;                   /* sl_site_history */
    uint32_t *site_of;                 /* by origin: its site's index plus 1, or 0 */
    sl_amount (*live_of)[SL_CENSUSES]; /* by origin */
} sl_survivors_by_site;

/* `stack_ids` maps the recording's stacks to those of the table. */
sl_survivors_by_site sl_survivors_read(const sl_recording *recording, const sl_work_clock *clock,
                                       const sl_stack_table *stacks, const uint32_t *stack_ids);
void sl_survivors_free(sl_survivors_by_site *survivors);

#endif
