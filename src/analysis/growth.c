#include "analysis/growth.h"

#include "analysis/object_costs.h"

/* An estimate of a change rests on the gains and on the losses of older objects. One that is born
 * and dies in between is neither. */
static void take_change(void *context, const sl_event *event)
{
    const sl_cost_reader *reader = context;
    if (event->kind == SL_EVENT_COLLECTION)
        return;
    sl_growth span = reader->growth[event->origin];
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
    if (!reader->is_replaced)
        sl_recording_replay(reader->recording, take_change, (void *)reader);
}
