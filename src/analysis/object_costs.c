#include "analysis/object_costs.h"

#include "analysis/large_buffers.h"
#include "util/containers.h"

/* Generational collectors promote at about three. */
static const uint32_t least_ages[SL_AGE_GROUPS] = {0, 1, 3, 16};

static sl_amount change_of(const sl_event *event)
{
    double sign = event->kind == SL_EVENT_FREED ? -1 : 1;
    return (sl_amount){sign * event->bytes + event->gained_bytes, sign * event->objects};
}

static sl_cost cost_of(const sl_recording *recording, const sl_event *event, sl_amount amount)
{
    /* Sizes are taken after the collection that they are filed under. */
    bool is_after = event->kind == SL_EVENT_RESIZED || event->kind == SL_EVENT_CARRIED;
    return (sl_cost){
        .amount = amount,
        .is_carried = event->kind == SL_EVENT_CARRIED,
        .origin = sl_vector_at(&recording->origins, event->origin),
        .basis = amount.count,
        .first_collection = (int64_t)event->collection - event->age + is_after,
        .age = event->age - (is_after && event->age > 0),
    };
}

sl_cost sl_live_cost(const sl_recording *recording, const sl_event *event)
{
    sl_cost cost = cost_of(recording, event, change_of(event));
    cost.time.from_ns = cost.time.to_ns = sl_collection_ns(recording, event->collection);
    return cost;
}

sl_cost sl_allocation_cost(const sl_recording *recording, const sl_event *event)
{
    double objects = event->kind == SL_EVENT_ALLOCATED ? event->objects : 0;
    sl_cost cost = cost_of(recording, event, (sl_amount){event->allocated_bytes, objects});
    cost.time = sl_event_time(recording, event);
    /* Bytes with no object are spread one by one. */
    cost.steps = (event->objects > 0 ? event->objects : event->allocated_bytes) /
                 sl_weight_of(recording, event->origin)->weight;
    return cost;
}

static void take_allocation(void *context, const sl_event *event)
{
    const sl_cost_reader *reader = context;
    if (event->kind != SL_EVENT_ALLOCATED && event->allocated_bytes == 0)
        return;
    sl_cost cost = sl_allocation_cost(reader->recording, event);
    reader->take(reader, &cost);
}

void sl_read_allocations(const sl_cost_reader *reader)
{
    sl_replay_objects(reader->recording, take_allocation, (void *)reader);
    sl_read_allocated_buffers(reader);
}

static void take_part(const sl_cost_reader *reader, const sl_event *event, uint32_t part,
                      double objects)
{
    const sl_origin *origin = sl_vector_at(&reader->recording->origins, event->origin);
    reader->take(reader, &(sl_cost){.origin = origin, .part = part, .part_value = objects});
}

/* The rows of a collection that was cut short would count objects as both live and dead. */
static void take_fate(void *context, const sl_event *event)
{
    const sl_cost_reader *reader = context;
    take_allocation(context, event);
    if (event->objects == 0 || event->collection > reader->recording->collections.count)
        return;
    if (!reader->is_replaced)
        take_part(reader, event, SL_AGE_GROUPS + 1, change_of(event).count);
    if (event->kind == SL_EVENT_FREED) {
        uint32_t group = SL_AGE_GROUPS;
        while (event->age < least_ages[group - 1])
            group--;
        take_part(reader, event, group, event->objects);
    }
}

void sl_read_lifetimes(const sl_cost_reader *reader)
{
    sl_replay_objects(reader->recording, take_fate, (void *)reader);
    sl_read_allocated_buffers(reader);
}

static void take_change(void *context, const sl_event *event)
{
    const sl_cost_reader *reader = context;
    if (event->kind == SL_EVENT_COLLECTION ||
        event->collection > reader->recording->collections.count)
        return;
    sl_cost cost = sl_live_cost(reader->recording, event);
    reader->take(reader, &cost);
}

void sl_read_live(const sl_cost_reader *reader)
{
    sl_replay_objects(reader->recording, take_change, (void *)reader);
    sl_read_live_buffers(reader);
}

static void take_each(const sl_cost_reader *reader, const sl_vector *events)
{
    SL_FOR_EACH (const sl_event, event, events)
        take_allocation((void *)reader, event);
}

void sl_read_stragglers(const sl_cost_reader *reader)
{
    take_each(reader, &reader->recording->survey.stragglers);
}

void sl_read_pinned(const sl_cost_reader *reader)
{
    take_each(reader, &reader->recording->nursery.pinned);
}

void sl_read_buffers(const sl_cost_reader *reader)
{
    take_each(reader, &reader->recording->nursery.buffers);
}

static void take_if_degraded(void *context, const sl_event *event)
{
    const sl_recording *recording = ((const sl_cost_reader *)context)->recording;
    const sl_origin *origins = recording->origins.items;
    const sl_spell *first = recording->nursery.spells.items;
    if (event->kind != SL_EVENT_COLLECTION && origins[event->origin].path == first->path)
        take_allocation(context, event);
}

void sl_read_degraded(const sl_cost_reader *reader)
{
    if (reader->recording->nursery.spells.count > 0)
        sl_recording_replay(reader->recording, take_if_degraded, (void *)reader);
}
