#include "analysis/growth.h"

#include "analysis/object_costs.h"
#include "util/containers.h"

typedef struct {
    const sl_cost_reader *reader;
    sl_growth range;
} growth_reader;

/* An estimate of a change rests on the gains and on the losses of older objects. One that is born
 * and dies in between is neither. */
static void take_change(void *context, const sl_event *event)
{
    const growth_reader *own = context;
    const sl_cost_reader *reader = own->reader;
    if (event->kind == SL_EVENT_COLLECTION)
        return;
    sl_growth span = reader->range ? own->range : reader->growth[event->origin];
    if (event->collection <= span.after || event->collection > span.until)
        return;
    sl_cost cost = sl_live_cost(reader->recording, event);
    bool is_older = cost.first_collection <= (int64_t)span.after;
    cost.basis = is_older ? event->objects : cost.basis;
    if (span.counts_older || !is_older)
        reader->take(reader, &cost);
}

void sl_read_growth(const sl_cost_reader *reader)
{
    growth_reader own = {reader, {.counts_older = true}};
    SL_FOR_EACH (const sl_collection, collection, &reader->recording->collections) {
        own.range.after += reader->range && collection->wall_ns < reader->range->from_ns;
        own.range.until += reader->range && collection->wall_ns < reader->range->to_ns;
    }
    if (reader->range || !reader->is_replaced)
        sl_recording_replay(reader->recording, take_change, &own);
}
