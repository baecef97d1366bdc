/* Reads the costs of the measures of objects from a recording. Sizes are bytes. */
#ifndef SL_ANALYSIS_OBJECT_COSTS_H
#define SL_ANALYSIS_OBJECT_COSTS_H

#include "analysis/cost.h"

/* The parts of `sl_read_lifetimes`: the dead by the collections that they survived, then the live.
 */
enum {
    SL_AGE_GROUPS = 4,
};

void sl_read_allocations(const sl_cost_reader *reader);
void sl_read_lifetimes(const sl_cost_reader *reader);

/* Reads each collection's change to what is alive. */
void sl_read_live(const sl_cost_reader *reader);

/* Reads the survivors on sparse pages at the last survey, with their part of those pages. */
void sl_read_stragglers(const sl_cost_reader *reader);

/* Reads what was allocated by the path that a full nursery forces. */
void sl_read_degraded(const sl_cost_reader *reader);

/* Reads what was pinned in the nursery when it was fullest. */
void sl_read_pinned(const sl_cost_reader *reader);

/* Reads the objects that needed a new allocation buffer, with the buffers' bytes. */
void sl_read_buffers(const sl_cost_reader *reader);

/* How an event changes what is alive, at the moment of its collection. */
sl_cost sl_live_cost(const sl_recording *recording, const sl_event *event);

/* What an event adds to all that was allocated. */
sl_cost sl_allocation_cost(const sl_recording *recording, const sl_event *event);

#endif
