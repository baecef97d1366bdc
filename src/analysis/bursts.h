/* Light mode's cycles that were left to chance, and in which many objects came to stay.
 *
 * A few such cycles make a peak, and a sample of cycles has each of them many times over or not at
 * all. So a peak takes them from what light mode always has: the collector's count of survivors,
 * the stack that triggered it, and the sampled blocks. */
#ifndef SL_ANALYSIS_BURSTS_H
#define SL_ANALYSIS_BURSTS_H

#include "analysis/large_buffers.h"

typedef struct {
    const sl_recording *recording;
    bool *is_burst;  /* by the collection that ended the cycle; NULL if there is none */
    sl_vector slots; /* sl_malloc_block: each burst's survivors, as if they were blocks */
} sl_bursts;

sl_bursts sl_bursts_find(const sl_recording *recording);
void sl_bursts_free(sl_bursts *bursts);

/* Whether an event is of sampled objects that a burst stands in for. */
bool sl_bursts_replace(const sl_bursts *bursts, const sl_event *event);

/* Adds an sl_buffer_life for each burst's slots, and for each of its small buffers. */
void sl_bursts_add_lives(const sl_bursts *bursts, sl_vector *lives);

#endif
