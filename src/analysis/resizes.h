/* How a site's containers were resized. An array, hash or string makes room in ever bigger steps,
 * so one that leaks is resized at widening intervals. */
#ifndef SL_ANALYSIS_RESIZES_H
#define SL_ANALYSIS_RESIZES_H

#include "analysis/survivors.h"

typedef struct {
    sl_census census; /* the last at which they were alive */
    sl_slices bytes;  /* that each resize added */
    size_t count;
    double last;      /* the position of the last */
    double next;      /* where one more is due, at the pace of the last two */
    sl_trend filling; /* how their contents must have grown */
    bool goes_on;     /* steadily, and the next resize is not overdue */
} sl_resizes;

sl_resizes sl_resizes_of(const sl_site_history *site);

/* The resizes of a container that gained these bytes in each slice. */
sl_resizes sl_resizes_from(const sl_slices *bytes);

/* Whether they go on, and the containers are still being filled. Between two resizes, only the
 * lasting rises of resident memory show that. Where something else raises it far more, the next
 * resize must not yet be due. */
bool sl_resizes_are_filled(const sl_resizes *resizes, const sl_slices *resident_rises);

#endif
