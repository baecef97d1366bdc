/* The collections of any number of timelines: how long they paused, and why they ran. */
#ifndef SL_ANALYSIS_GC_PROFILE_H
#define SL_ANALYSIS_GC_PROFILE_H

#include "analysis/timeline.h"

/* Names are ids of the profile's texts. */
typedef struct {
    uint32_t reason;
    uint32_t full_reason; /* or 0 for minor collections */
    uint32_t setting;     /* of the runtime, that bears on the reason, or 0 */
    double collections;
    double pause_ns;
} sl_gc_reason;

typedef struct {
    sl_vector reasons;   /* sl_gc_reason; the longest pause time first, once finished */
    sl_vector durations; /* of each pause, as doubles; sorted once finished */
    double collections;
    double full_collections;
    double concurrent_collections;
    double pause_ns;
    double own_ns;
    double wall_ns; /* of all processes together, within the range */
} sl_gc_profile;

sl_gc_profile sl_gc_profile_new(void);
void sl_gc_profile_add(sl_gc_profile *gc, const sl_aggregation *aggregation,
                       const sl_timeline *timeline);
void sl_gc_profile_finish(sl_gc_profile *gc);
void sl_gc_profile_free(sl_gc_profile *gc);

/* Sorts durations, which are doubles. */
void sl_durations_sort(sl_vector *durations);

/* Of sorted durations, the one that this share of them, from 0 to 1, is no longer than. It is 0 if
 * there is none. */
double sl_durations_percentile(const sl_vector *durations, double share);

/* The share of the run that was paused. */
double sl_gc_profile_share(const sl_gc_profile *gc);

/* The setting that bears on a reason, or 0. */
uint32_t sl_gc_profile_setting(const sl_gc_profile *gc, uint32_t reason);

#endif
