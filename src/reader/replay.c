/* Replays a recording as the events of its objects, and tells when each came about. */
#include <stdlib.h>

#include "reader/event_cache.h"
#include "reader/events.h"
#include "reader/shrinkage.h"
#include "reader/weights.h"
#include "util/containers.h"
#include "util/progress.h"

enum {
    /* The cache may be as big as the file, or as this. */
    CACHE_BYTES = 64000000,
};

typedef struct {
    const sl_recording *recording;
    sl_event_visitor *visit;
    void *context;
    bool is_uncovered;
    sl_net_bytes *net_bytes; /* by origin */
} replay;

static replay replay_new(const sl_recording *recording, bool is_uncovered)
{
    return (replay){.recording = recording,
                    .is_uncovered = is_uncovered,
                    .net_bytes = sl_zeroed(recording->origins.count, sizeof(sl_net_bytes))};
}

static sl_event complete(const replay *own, const sl_event *event)
{
    const sl_recording *recording = own->recording;
    sl_event whole = own->is_uncovered ? sl_event_uncovered(*event) : *event;
    if (event->kind != SL_EVENT_COLLECTION)
        whole.allocated_bytes = sl_shrinkage_net(own->is_uncovered ? &recording->uncovered_shrinkage
                                                                   : &recording->shrinkage,
                                                 &own->net_bytes[event->origin], &whole);
    return whole;
}

static void weigh_and_visit(void *context, const sl_event *event)
{
    const replay *own = context;
    sl_event weighed =
        event->kind == SL_EVENT_COLLECTION ? *event : sl_event_weighed(own->recording, *event);
    own->visit(own->context, &weighed);
}

static void complete_and_visit(void *context, const sl_event *event)
{
    sl_event whole = complete(context, event);
    weigh_and_visit(context, &whole);
}

/* It stops soon after `*is_wanted` becomes false. */
static void read_events(const sl_recording *recording, sl_event_visitor *visit, void *context,
                        const bool *is_wanted)
{
    if (recording->good_size < SL_HEADER_SIZE)
        return;
    const uint8_t *bytes = recording->bytes.items;
    sl_fields file = {bytes + SL_HEADER_SIZE, bytes + recording->good_size, false};
    sl_fields record;
    sl_event_reader reader = sl_event_reader_new();
    for (sl_tag tag = SL_TAG_NONE; *is_wanted && (tag = sl_fields_record(&file, &record));)
        sl_event_reader_read(&reader, tag, record, visit, context);
    sl_event_reader_free(&reader);
    SL_FOR_EACH (const sl_event, event, &recording->unlogged)
        visit(context, event);
}

typedef struct {
    replay forms[2];
    sl_event_cache cache;
    size_t bytes_max;
    bool fits;
} caching;

static void cache_event(void *context, const sl_event *event)
{
    caching *own = context;
    sl_event whole = complete(&own->forms[0], event);
    sl_event uncovered = complete(&own->forms[1], event);
    sl_event_cache_add(&own->cache, &whole, &uncovered);
    own->fits = sl_event_cache_bytes(&own->cache) <= own->bytes_max;
}

void sl_recording_cache_events(sl_recording *recording)
{
    caching own = {{replay_new(recording, false), replay_new(recording, true)},
                   sl_event_cache_new(),
                   sl_greater_of(CACHE_BYTES, recording->good_size),
                   true};
    read_events(recording, cache_event, &own, &own.fits);
    if (!own.fits)
        sl_event_cache_free(&own.cache);
    recording->events = own.cache;
    free(own.forms[0].net_bytes);
    free(own.forms[1].net_bytes);
}

static void replay_events(const sl_recording *recording, bool is_uncovered, sl_event_visitor *visit,
                          void *context)
{
    sl_progress_refresh();
    replay own = replay_new(recording, is_uncovered);
    own.visit = visit;
    own.context = context;
    if (recording->events.runs.count == 0)
        read_events(recording, complete_and_visit, &own, &(bool){true});
    else if (recording->is_weighed)
        sl_event_cache_replay(&recording->events, is_uncovered, weigh_and_visit, &own);
    else
        sl_event_cache_replay(&recording->events, is_uncovered, visit, context);
    free(own.net_bytes);
}

void sl_recording_replay(const sl_recording *recording, sl_event_visitor *visit, void *context)
{
    replay_events(recording, false, visit, context);
}

void sl_recording_replay_uncovered(const sl_recording *recording, sl_event_visitor *visit,
                                   void *context)
{
    replay_events(recording, true, visit, context);
}

/* What came before the first piece that was read counts as at its start. */
static uint64_t within_recording(const sl_recording *recording, uint64_t file_ns)
{
    uint64_t start_ns = recording->piece.start_ns;
    return sl_lesser_of(sl_greater_of(file_ns, start_ns) - start_ns, recording->wall_ns);
}

sl_range sl_event_time(const sl_recording *recording, const sl_event *event)
{
    uint64_t from_ns = within_recording(recording, event->time.from_ns);
    if (event->time.to_ns)
        return (sl_range){from_ns, within_recording(recording, event->time.to_ns)};
    if (event->collection > 0)
        from_ns = sl_greater_of(from_ns, sl_collection_ns(recording, event->collection - 1));
    return (sl_range){from_ns,
                      sl_greater_of(from_ns, sl_collection_ns(recording, event->collection))};
}
