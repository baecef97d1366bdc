/* An object's allocated bytes are its last size, so one that shrinks takes some back. This takes
 * them from the latest events that gave them, so that no range of time has less than nothing. */
#ifndef SL_READER_SHRINKAGE_H
#define SL_READER_SHRINKAGE_H

#include "reader/recording.h"

sl_shrinkage sl_shrinkage_new(void);

/* Learns from an event. It is a visitor for all of a recording's events, before they are weighed.
 */
void sl_shrinkage_note(void *shrinkage, const sl_event *event);

/* Ends the learning. */
void sl_shrinkage_finish(sl_shrinkage *shrinkage);

/* How far one replay has come with one origin. It starts as zeroes. */
typedef struct {
    double total;
    double net_total;
    size_t last_dip; /* from 1 */
} sl_net_bytes;

/* Returns the `allocated_bytes` of an origin's next event. */
double sl_shrinkage_net(const sl_shrinkage *shrinkage, sl_net_bytes *so_far, const sl_event *event);

#endif
