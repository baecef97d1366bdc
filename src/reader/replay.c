/* Replays a recording as the events of its objects, and tells when each came about. */
#include <stdlib.h>

#include "reader/events.h"
#include "reader/shrinkage.h"
#include "reader/weights.h"
#include "util/containers.h"

typedef struct {
    const sl_recording *recording;
    sl_net_bytes *net_bytes; /* by origin */
    bool is_uncovered;
    sl_event_visitor *visit;
    void *context;
} replay;

static void complete_event(void *context, const sl_event *event)
{
    const replay *own = context;
    const sl_recording *recording = own->recording;
    sl_event whole = own->is_uncovered ? sl_event_uncovered(*event) : *event;
    if (event->kind != SL_EVENT_COLLECTION) {
        whole.allocated_bytes = sl_shrinkage_net(own->is_uncovered ? &recording->uncovered_shrinkage
                                                                   : &recording->shrinkage,
                                                 &own->net_bytes[event->origin], &whole);
        whole = sl_event_weighed(recording, whole);
    }
    own->visit(own->context, &whole);
}

static void replay_events(const sl_recording *recording, bool is_uncovered, sl_event_visitor *visit,
                          void *context)
{
    if (recording->good_size < SL_HEADER_SIZE)
        return;
    replay own = {recording, sl_zeroed(recording->origins.count, sizeof(sl_net_bytes)),
                  is_uncovered, visit, context};
    const uint8_t *bytes = recording->bytes.items;
    sl_fields file = {bytes + SL_HEADER_SIZE, bytes + recording->good_size, false};
    sl_fields record;
    sl_event_reader reader = sl_event_reader_new();
    for (sl_tag tag = SL_TAG_NONE; (tag = sl_fields_record(&file, &record));)
        sl_event_reader_read(&reader, tag, record, complete_event, &own);
    sl_event_reader_free(&reader);
    SL_FOR_EACH (const sl_event, event, &recording->unlogged)
        complete_event(&own, event);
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
