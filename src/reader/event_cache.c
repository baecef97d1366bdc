#include "reader/event_cache.h"

#include <math.h>

#include "util/containers.h"

/* What a row of the file has of its own. */
typedef struct {
    uint32_t origin;
    int32_t objects;
    int32_t bytes;
    int32_t gained_bytes;
    int32_t allocated_bytes;
} short_event;

/* Events in a row that differ only in what a short one has. One that can't be made short is a run
 * alone. */
typedef struct {
    sl_event forms[2];
    size_t count; /* of short events, after the first */
} event_run;

sl_event_cache sl_event_cache_new(void)
{
    return (sl_event_cache){SL_VECTOR_OF(event_run), SL_VECTOR_OF(short_event)};
}

void sl_event_cache_free(sl_event_cache *cache)
{
    sl_vector_free(&cache->runs);
    sl_vector_free(&cache->short_events);
}

static bool can_be_short(const sl_event *event, const sl_event *uncovered)
{
    return event->covered_bytes == 0 && event->covered_gain == 0 &&
           event->allocated_bytes == uncovered->allocated_bytes && event->origin <= UINT32_MAX &&
           fabs(event->objects) + fabs(event->bytes) + fabs(event->gained_bytes) +
                   fabs(event->allocated_bytes) <=
               INT32_MAX;
}

static bool goes_on(const sl_event *first, const sl_event *event)
{
    return first->kind == event->kind && first->collection == event->collection &&
           first->age == event->age && first->time.from_ns == event->time.from_ns &&
           first->time.to_ns == event->time.to_ns;
}

void sl_event_cache_add(sl_event_cache *cache, const sl_event *event, const sl_event *uncovered)
{
    event_run *last = cache->runs.count ? sl_vector_at(&cache->runs, cache->runs.count - 1) : NULL;
    if (!last || !goes_on(last->forms, event) || !can_be_short(event, uncovered)) {
        sl_append(&cache->runs, &(event_run){{*event, *uncovered}, 0});
        return;
    }
    last->count++;
    sl_append(&cache->short_events,
              &(short_event){(uint32_t)event->origin, (int32_t)event->objects,
                             (int32_t)event->bytes, (int32_t)event->gained_bytes,
                             (int32_t)event->allocated_bytes});
}

size_t sl_event_cache_bytes(const sl_event_cache *cache)
{
    return cache->runs.count * sizeof(event_run) + cache->short_events.count * sizeof(short_event);
}

void sl_event_cache_replay(const sl_event_cache *cache, bool is_uncovered, sl_event_visitor *visit,
                           void *context)
{
    const short_event *next = cache->short_events.items;
    SL_FOR_EACH (const event_run, run, &cache->runs) {
        sl_event event = run->forms[is_uncovered];
        visit(context, &event);
        event.covered_bytes = event.covered_gain = 0;
        for (size_t i = 0; i < run->count; i++, next++) {
            event.origin = next->origin;
            event.objects = next->objects;
            event.bytes = next->bytes;
            event.gained_bytes = next->gained_bytes;
            event.allocated_bytes = next->allocated_bytes;
            visit(context, &event);
        }
    }
}
