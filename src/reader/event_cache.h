/* A recording's events, kept small, since a summary replays them about ten times. Each has two
 * forms: as it is, and without the bytes that sampled blocks cover. */
#ifndef SL_READER_EVENT_CACHE_H
#define SL_READER_EVENT_CACHE_H

#include "reader/recording.h"

sl_event_cache sl_event_cache_new(void);

/* Leaves it empty and usable. */
void sl_event_cache_free(sl_event_cache *cache);

/* Adds both forms of an event that is not yet weighed. */
void sl_event_cache_add(sl_event_cache *cache, const sl_event *event, const sl_event *uncovered);

size_t sl_event_cache_bytes(const sl_event_cache *cache);

/* Visits one form of each event, in the order in which they were added. */
void sl_event_cache_replay(const sl_event_cache *cache, bool is_uncovered, sl_event_visitor *visit,
                           void *context);

#endif
