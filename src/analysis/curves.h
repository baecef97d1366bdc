/* Curves of a whole process, such as its resident memory. */
#ifndef SL_ANALYSIS_CURVES_H
#define SL_ANALYSIS_CURVES_H

#include "analysis/work_clock.h"

typedef struct {
    uint64_t time_ns;
    double value;
} sl_point;

/* Sorts `sl_point`s by time. */
void sl_points_sort(sl_vector *points);

/* Returns each value above 0 that one of the runtime's gauges took, as an `sl_point`. The caller
 * frees the vector. */
sl_vector sl_gauge_read(const sl_recording *recording, const char *name);

/* Returns every reading of resident memory, as an `sl_point`, in the order of time. The caller
 * frees the vector. */
sl_vector sl_resident_read(const sl_recording *recording, bool without_profiler);

/* A curve by the work clock: its value as each slice begins, and at the end of the last. */
typedef struct {
    double at[SL_SLICES + 1];
} sl_levels;

sl_levels sl_levels_of(const sl_vector *points, const sl_work_clock *clock);

double sl_median_level(sl_levels levels);

/* What each slice adds for good: what is given back later does not count. */
sl_slices sl_lasting_rises(const sl_levels *levels);

#endif
