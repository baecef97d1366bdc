#include "analysis/census.h"

#include <stdlib.h>

#include "analysis/growth.h"
#include "util/alloc.h"

/* Generational collectors promote at about three. */
const sl_age_group sl_age_groups[SL_AGE_GROUPS] = {{"0", 0}, {"1-2", 1}, {"3-15", 3}, {"16+", 16}};

static void add_to_collection(void *changes, const sl_event *event)
{
    ((double *)changes)[event->collection] += sl_event_change(event).bytes;
}

static size_t find_peak(const sl_recording *recording)
{
    double *changes = sl_zeroed(recording->collections.count + 2, sizeof *changes);
    sl_recording_replay(recording, add_to_collection, changes);
    size_t peak = 0;
    double most = 0;
    double live = changes[0];
    for (size_t collection = 1; collection <= recording->collections.count; collection++) {
        live += changes[collection];
        if (live >= most) {
            most = live;
            peak = collection;
        }
    }
    free(changes);
    return peak;
}

typedef struct {
    sl_census *census;
    size_t last_collection;
} counting;

static void add_to_origin(void *context, const sl_event *event)
{
    const counting *count = context;
    if (event->kind == SL_EVENT_COLLECTION)
        return;
    sl_usage *usage = &count->census->usages[event->origin];
    sl_amount change = sl_event_change(event);
    sl_amount_add(&usage->amounts[SL_MEASURE_ALLOCATED], sl_event_allocation(event));
    if (event->collection <= count->last_collection)
        sl_amount_add(&usage->amounts[SL_MEASURE_LIVE], change);
    if (event->collection <= count->census->peak_collection)
        sl_amount_add(&usage->amounts[SL_MEASURE_PEAK], change);
    /* The rows of a collection that was cut short would count objects as both live and dead. */
    if (event->kind == SL_EVENT_FREED && event->collection <= count->last_collection) {
        size_t group = SL_AGE_GROUPS - 1;
        while (event->age < sl_age_groups[group].least)
            group--;
        usage->died[group] += event->objects;
    }
}

static void add_selection(sl_census *census, const sl_vector *rows, sl_measure measure)
{
    for (size_t i = 0; i < rows->count; i++) {
        const sl_event *row = sl_vector_at(rows, i);
        sl_amount_add(&census->usages[row->origin].amounts[measure], sl_event_change(row));
    }
}

static void find_degraded(sl_census *census, const sl_recording *recording)
{
    const sl_spell *first = recording->nursery.spells.items;
    for (size_t i = 0; recording->nursery.spells.count && i < recording->origins.count; i++) {
        sl_amount *amounts = census->usages[i].amounts;
        if (((const sl_origin *)sl_vector_at(&recording->origins, i))->path == first->path)
            amounts[SL_MEASURE_DEGRADED] = amounts[SL_MEASURE_ALLOCATED];
    }
}

sl_census sl_census_take(const sl_recording *recording)
{
    sl_census census = {.usages = sl_zeroed(recording->origins.count, sizeof(sl_usage)),
                        .peak_collection = find_peak(recording)};
    sl_recording_replay(recording, add_to_origin,
                        &(counting){&census, recording->collections.count});
    sl_growth_find(recording, &census);
    add_selection(&census, &recording->survey.stragglers, SL_MEASURE_STRAGGLERS);
    add_selection(&census, &recording->nursery.pinned, SL_MEASURE_PINNED);
    add_selection(&census, &recording->nursery.buffers, SL_MEASURE_BUFFERS);
    find_degraded(&census, recording);
    return census;
}

void sl_census_free(sl_census *census)
{
    free(census->usages);
}
