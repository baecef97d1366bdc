#include "reader/weights.h"

#include <math.h>

#include "util/containers.h"

enum {
    /* With fewer, a scale is mostly noise. */
    COUNTED_TO_SCALE = 30,
};

void sl_weights_read_watch(sl_recording *recording, sl_fields *record)
{
    sl_watch watch = {.collections = recording->collections.count,
                      .odds = sl_fields_within(record, 1, UINT32_MAX)};
    watch.is_watched = sl_fields_number(record);
    watch.objects = (double)sl_fields_number(record);
    watch.counted = (double)sl_fields_number(record);
    if (!record->is_invalid)
        sl_append(&recording->watches, &watch);
}

typedef struct {
    double objects;
    double estimate;
    double counted;
    size_t watched;
} stratum;

/* Pieces are often summed after they are read apart. One with few watched cycles stands for its
 * neighbours that have none, and scaling it to its own total would lose those. */
static double scale_of(const sl_recording *recording, const stratum *part)
{
    bool is_whole = recording->piece.number <= 1 && recording->ending != SL_ENDING_ROTATED;
    return part->counted >= COUNTED_TO_SCALE && (is_whole || part->watched >= SL_WATCHES_TO_TRUST)
               ? part->objects / part->estimate
               : 1;
}

sl_event sl_event_weighed(const sl_recording *recording, sl_event event)
{
    double weight = sl_weight_of(recording, event.origin)->weight;
    event.objects *= weight;
    event.bytes *= weight;
    event.gained_bytes *= weight;
    event.allocated_bytes *= weight;
    event.covered_bytes *= weight;
    event.covered_gain *= weight;
    return event;
}

static void weigh_each(const sl_recording *recording, const sl_vector *events)
{
    for (size_t i = 0; i < events->count; i++) {
        sl_event *event = sl_vector_at(events, i);
        *event = sl_event_weighed(recording, *event);
    }
}

/* Some cycles are watched for certain, and the luck of the others must not scale them. */
void sl_weights_compute(sl_recording *recording)
{
    stratum parts[2] = {{0}};
    for (size_t i = 0; i < recording->watches.count; i++) {
        const sl_watch *watch = sl_vector_at(&recording->watches, i);
        stratum *part = &parts[watch->odds > 1];
        part->objects += watch->objects;
        part->estimate += watch->counted * watch->odds * fmax(recording->interval, 1);
        part->counted += watch->counted;
        part->watched += watch->is_watched;
    }
    for (size_t i = 0; i < recording->weights.count; i++) {
        sl_origin_weight *own = sl_vector_at(&recording->weights, i);
        own->odds = own->odds > 0 ? own->odds : recording->interval;
        double scale = scale_of(recording, &parts[own->odds > recording->interval]);
        own->weight =
            round(fmin(own->odds * scale, UINT32_MAX) * SL_WEIGHT_PARTS) / SL_WEIGHT_PARTS;
        recording->is_weighed |= own->weight != 1;
    }
    weigh_each(recording, &recording->survey.stragglers);
    weigh_each(recording, &recording->unprotected);
    weigh_each(recording, &recording->nursery.pinned);
    weigh_each(recording, &recording->nursery.buffers);
}
