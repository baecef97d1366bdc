/* A process's resident memory over time. */
#ifndef SL_ANALYSIS_RESIDENT_H
#define SL_ANALYSIS_RESIDENT_H

#include "analysis/work_clock.h"

typedef struct {
    uint64_t time_ns;
    double value;
} sl_point;

/* Sorts `sl_point`s by time. */
void sl_points_sort(sl_vector *points);

/* Returns every reading, as an `sl_point`, in the order of time. The caller frees the vector. */
sl_vector sl_resident_read(const sl_recording *recording, bool without_profiler);

/* A curve by the work clock: its value as each slice begins, and at the end of the last. */
typedef struct {
    double at[SL_SLICES + 1];
} sl_levels;

sl_levels sl_levels_of(const sl_vector *points, const sl_work_clock *clock);

/* What each slice adds for good: what is given back later does not count. */
sl_slices sl_lasting_rises(const sl_levels *levels);

#endif
