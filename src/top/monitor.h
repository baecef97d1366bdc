/* Reads recordings again and again as they grow, rotate, come and go. A piece is known by what its
 * file says of itself and not by its name, so none is counted twice. */
#ifndef SL_TOP_MONITOR_H
#define SL_TOP_MONITOR_H

#include "top/activity.h"

typedef struct {
    sl_top_query query;
    sl_activity shown; /* as of the last reading */

    sl_table pieces;     /* what has been counted of each */
    sl_table processes;  /* how far each has been followed */
    sl_activity counted; /* in all the pieces so far */
    sl_activity ended;   /* the processes that have, which are shown while none is running */
    uint64_t readings;
    uint64_t last_unix_ns, now_unix_ns; /* of the reading before, and of this one */
} sl_monitor;

/* What the filter points to must outlive the monitor. */
sl_monitor sl_monitor_new(const sl_filter *filter, sl_key key, bool to_app);
void sl_monitor_free(sl_monitor *monitor);

/* Reads what is new in files and folders (char *). The filter must have no range. A rate is since
 * the last reading; in the first, and for estimates, it is over the whole piece. A file that can't
 * be read gives a warning. */
void sl_monitor_read(sl_monitor *monitor, const sl_vector *paths);

/* Reads files and folders as `slotlight report` does, with rates over all that they cover. It is
 * for a new monitor. `is_lenient` is as for `sl_profile_read`. */
bool sl_monitor_read_once(sl_monitor *monitor, const sl_vector *paths, bool is_lenient);

#endif
