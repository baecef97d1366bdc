/* Light mode counts objects in only some GC cycles, and each of those stands for the cycles around
 * it. This says which cycle a cost is of, and spreads it over the time that it stands for. */
#ifndef SL_ANALYSIS_WATCHED_CYCLES_H
#define SL_ANALYSIS_WATCHED_CYCLES_H

#include "analysis/cost.h"

typedef struct {
    const sl_recording *recording;
    size_t *watch_of; /* by the collection that an object met first */
    sl_vector blocks; /* by watch, and one more for a last cycle that has no record */
} sl_watched_cycles;

sl_watched_cycles sl_watched_cycles_new(const sl_recording *recording);
void sl_watched_cycles_free(sl_watched_cycles *cycles);

/* The number of the cycle that a cost's objects were made in, or 0 unless chance had it watched.
 * Past a few hundred, cycles share numbers, so that a page can have the figures of each. */
uint32_t sl_watched_cycles_number(const sl_watched_cycles *cycles, const sl_cost *cost);

/* Gives the reader a cost in parts, one for each cycle that it stands for, by how many objects
 * the runtime made in each. They add up exactly. Any other cost is given whole. */
void sl_watched_cycles_spread(const sl_watched_cycles *cycles, const sl_cost *cost, bool is_level,
                              const sl_cost_reader *reader);

#endif
