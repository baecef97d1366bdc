#include "analysis/growth.h"

#include <math.h>

#include "analysis/large_buffers.h"
#include "analysis/object_costs.h"
#include "util/containers.h"

typedef struct {
    const sl_cost_reader *reader;
    size_t *full_before; /* by collection: how many full ones came before it */
} growth_reader;

/* Garbage sees one full collection at most, and work in hand a small part of the run. */
static bool was_held(const growth_reader *own, const sl_event *event, const sl_cost *cost,
                     sl_growth span)
{
    size_t first = cost->first_collection > 0 ? (size_t)cost->first_collection : 0;
    return own->full_before[event->collection] >= own->full_before[first] + 2 &&
           event->age >= (span.until - span.after) / 2;
}

/* An estimate of a change rests on the gains and on the losses of older objects. One that is born
 * and dies in between is neither. */
static void take_change(void *context, const sl_event *event)
{
    const growth_reader *own = context;
    const sl_cost_reader *reader = own->reader;
    if (event->kind == SL_EVENT_COLLECTION)
        return;
    sl_growth span = reader->growth[event->origin];
    if (event->collection <= span.after || event->collection > span.until)
        return;
    sl_cost cost = sl_live_cost(reader->recording, event);
    cost.amount.size = round(cost.amount.size * (1 - span.share_in_blocks));
    bool is_older = cost.first_collection <= (int64_t)span.after;
    cost.basis = is_older ? event->objects : cost.basis;
    if (!is_older || span.counts_older || was_held(own, event, &cost, span))
        reader->take(reader, &cost);
}

void sl_read_growth(const sl_cost_reader *reader)
{
    if (reader->is_replaced)
        return;
    const sl_vector *collections = &reader->recording->collections;
    growth_reader own = {reader, sl_zeroed(collections->count + 2, sizeof(size_t))};
    size_t *count = own.full_before + 1;
    SL_FOR_EACH (const sl_collection, collection, collections) {
        count[1] = count[0] + collection->is_full;
        count++;
    }
    sl_replay_objects(reader->recording, take_change, &own);
    free(own.full_before);
    SL_FOR_EACH (const sl_cost, cost, reader->block_growth)
        reader->take(reader, cost);
}
