#include "analysis/survivors.h"

#include <math.h>

#include "analysis/object_costs.h"

enum {
    /* Fewer counted objects can't show in which parts of a run they were made. */
    SAMPLES_MIN = 12,
    /* Those with the most bytes are judged, which bounds the memory. */
    SITES_MAX = 2048,
};

typedef enum {
    BY_SITE,
    BY_APP_LINE,
    BY_LABEL,
    POOLINGS,
} pooling;

typedef struct {
    uint32_t pooling;
    uint32_t is_loading;
    uint32_t names[4];
} site_key;

typedef struct {
    site_key key;
    sl_amount live;
    double samples;
    uint32_t number; /* its history's index plus 1, or 0 */
} site;

typedef struct {
    const sl_recording *recording;
    const sl_work_clock *clock;
    sl_survivors_by_site *result;
} census_reader;

/* ---- Collections ---- */

static void find_censuses(census_reader *reader)
{
    const sl_recording *recording = reader->recording;
    sl_survivors_by_site *result = reader->result;
    for (size_t slice = 0; slice < SL_SLICES; slice++)
        result->cohort_ends[slice] = -1;
    for (size_t number = 1; number <= recording->collections.count; number++) {
        const sl_collection *own = sl_vector_at(&recording->collections, number - 1);
        double position = sl_work_position(reader->clock, own->wall_ns);
        result->cohort_ends[sl_slice_of(position)] = result->positions[number] = position;
        result->collections[SL_AT_END] = number;
        if (!own->is_closing)
            result->collections[SL_AT_LAST_OWN] = number;
        if (!own->is_closing && own->is_full)
            result->collections[SL_AT_LAST_OWN_FULL] = number;
    }
}

/* A watched cycle's objects are weighed by its odds, and so is its time. */
static void find_watched(census_reader *reader)
{
    const sl_recording *recording = reader->recording;
    sl_slices *watched = &reader->result->watched;
    *watched = sl_slices_all(recording->watches.count == 0);
    double from = 0;
    SL_FOR_EACH (const sl_watch, watch, &recording->watches) {
        double to = reader->result->positions[watch->collections];
        if (watch->is_watched && to > from)
            sl_slices_spread(watched, from, to, (to - from) * watch->odds);
        from = to;
    }
}

/* ---- Sites ---- */

static void add_to_origin(void *context, const sl_event *event)
{
    const census_reader *reader = context;
    sl_survivors_by_site *result = reader->result;
    if (event->kind == SL_EVENT_COLLECTION)
        return;
    sl_amount change = sl_live_cost(reader->recording, event).amount;
    for (sl_census census = 0; census < SL_CENSUSES; census++) {
        if (event->collection <= result->collections[census])
            sl_amount_add(&result->live_of[event->origin][census], change);
    }
    if (event->kind == SL_EVENT_ALLOCATED && !reader->clock->is_loading[event->origin])
        result->made_objects += event->objects;
}

static site_key key_of(const census_reader *reader, const sl_stack_table *stacks, uint32_t stack,
                       size_t index, pooling by)
{
    const sl_recording *recording = reader->recording;
    const sl_origin *origin = sl_vector_at(&recording->origins, index);
    const sl_call_stack *call = sl_stack_table_stack(stacks, stack);
    site_key key = {by, reader->clock->is_loading[index], {0}};
    key.names[0] = by == BY_LABEL ? sl_stack_at(recording, origin->stack)->label
                                  : sl_stack_table_stack(stacks, call->app)->key.frame;
    if (by == BY_SITE) {
        key.names[1] = sl_stack_table_stack(stacks, call->site)->key.frame;
        key.names[3] = call->key.frame;
        key.names[2] = sl_intern_text(stacks->texts, sl_name_at(recording, origin->class_name));
    }
    return key;
}

static void add_to_site(site *own, const census_reader *reader, size_t origin)
{
    const sl_amount *live = reader->result->live_of[origin];
    sl_amount most = live[live[SL_AT_LAST_OWN].size > live[SL_AT_END].size];
    sl_amount_add(&own->live, most);
    own->samples += most.count / fmax(sl_weight_of(reader->recording, origin)->weight, 1);
}

/* One that has only buffers has no count to go by. */
static bool needs_pooling(const site *own)
{
    return own->samples < own->live.count && own->samples < SAMPLES_MIN;
}

/* Gives each origin the id of its site in `site_of`. */
static sl_table find_sites(const census_reader *reader, const sl_stack_table *stacks,
                           const uint32_t *stack_ids)
{
    const sl_origin *origins = reader->recording->origins.items;
    uint32_t *ids = reader->result->site_of;
    sl_table sites = SL_TABLE_OF(site, site_key);
    for (pooling by = BY_SITE; by < POOLINGS; by++) {
        for (size_t i = 0; i < reader->recording->origins.count; i++) {
            if (by > BY_SITE && !needs_pooling(sl_table_entry(&sites, ids[i])))
                continue;
            site_key key = key_of(reader, stacks, stack_ids[origins[i].stack], i, by);
            ids[i] = sl_intern(&sites, &key);
            add_to_site(sl_table_entry(&sites, ids[i]), reader, i);
        }
    }
    return sites;
}

static int compare_sites(const void *left, const void *right)
{
    return sl_descending((*(site *const *)left)->live.size, (*(site *const *)right)->live.size);
}

/* Makes a history for each of the biggest sites, and points `site_of` to those. */
static void choose_sites(const census_reader *reader, const sl_table *sites)
{
    sl_survivors_by_site *result = reader->result;
    sl_vector candidates = SL_VECTOR_OF(site *);
    SL_FOR_EACH (site, own, &sites->entries) {
        if (own->live.size > 0 && !needs_pooling(own))
            sl_append(&candidates, &own);
    }
    sl_vector_sort(&candidates, compare_sites);
    for (size_t i = 0; i < candidates.count && i < SITES_MAX; i++) {
        site *own = *(site **)sl_vector_at(&candidates, i);
        own->number = (uint32_t)i + 1;
        ((sl_site_history *)sl_reach(&result->sites, i))->weight =
            own->samples > 0 ? own->live.count / own->samples : 1;
    }
    sl_vector_free(&candidates);
    for (size_t i = 0; i < reader->recording->origins.count; i++) {
        result->site_of[i] = ((const site *)sl_table_entry(sites, result->site_of[i]))->number;
        result->kept_bytes += result->live_of[i][SL_AT_END].size;
        if (!reader->clock->is_loading[i])
            result->kept_objects += result->live_of[i][SL_AT_END].count;
    }
}

/* ---- Histories ---- */

static void add_amount(sl_slices slices[SL_QUANTITIES], double from, double to, sl_amount amount)
{
    for (sl_quantity quantity = 0; quantity < SL_QUANTITIES; quantity++)
        sl_slices_spread(&slices[quantity], from, to, sl_amount_of(amount, quantity));
}

static void add_to_cohort(const census_reader *reader, sl_site_history *history,
                          const sl_event *event, const sl_cost *cost)
{
    const size_t *censuses = reader->result->collections;
    const double *positions = reader->result->positions;
    if (event->collection > censuses[SL_AT_END])
        return;
    bool is_earlier = cost->first_collection <= 0 ||
                      sl_collection_ns(reader->recording, (size_t)cost->first_collection) <=
                          reader->clock->loaded_ns;
    add_amount(history->change, positions[event->collection], positions[event->collection],
               cost->amount);
    if (is_earlier || (size_t)cost->first_collection > censuses[SL_AT_END])
        return;
    double cohort = positions[cost->first_collection];
    bool is_birth = event->kind == SL_EVENT_ALLOCATED;
    add_amount(history->born, cohort, cohort,
               (sl_amount){event->allocated_bytes, is_birth ? event->objects : 0});
    for (sl_census census = 0; census < SL_CENSUSES; census++) {
        if (event->collection <= censuses[census])
            add_amount(history->kept[census], cohort, cohort, cost->amount);
    }
}

static void add_to_history(void *context, const sl_event *event)
{
    const census_reader *reader = context;
    const sl_survivors_by_site *result = reader->result;
    if (event->kind == SL_EVENT_COLLECTION || !result->site_of[event->origin])
        return;
    sl_site_history *history = sl_vector_at(&result->sites, result->site_of[event->origin] - 1);
    sl_cost cost = sl_live_cost(reader->recording, event);
    sl_range time = sl_event_time(reader->recording, event);
    double from = sl_work_position(reader->clock, time.from_ns);
    double to = sl_work_position(reader->clock, time.to_ns);
    for (sl_census census = 0; census < SL_CENSUSES; census++)
        history->live_bytes[census] +=
            event->collection <= result->collections[census] ? cost.amount.size : 0;
    bool is_birth = event->kind == SL_EVENT_ALLOCATED && event->objects > 0;
    if (is_birth)
        history->births.at[sl_slice_of(to)] += event->objects;
    else if (event->kind == SL_EVENT_ALLOCATED || event->kind == SL_EVENT_RESIZED)
        (event->age > 1 ? &history->old_gains : &history->young_gains)->at[sl_slice_of(to)] +=
            cost.amount.size;
    if (reader->clock->is_loading[event->origin] ||
        (is_birth && time.to_ns <= reader->clock->loaded_ns))
        return;
    add_amount(history->made, from, to,
               (sl_amount){event->allocated_bytes, is_birth ? event->objects : 0});
    history->made_widths += is_birth ? event->objects * (to - from) : 0;
    add_to_cohort(reader, history, event, &cost);
}

sl_survivors_by_site sl_survivors_read(const sl_recording *recording, const sl_work_clock *clock,
                                       const sl_stack_table *stacks, const uint32_t *stack_ids)
{
    size_t origins = recording->origins.count;
    sl_survivors_by_site result = {.sites = SL_VECTOR_OF(sl_site_history),
                                   .positions =
                                       sl_zeroed(recording->collections.count + 1, sizeof(double)),
                                   .site_of = sl_zeroed(origins, sizeof *result.site_of),
                                   .live_of = sl_zeroed(origins, sizeof *result.live_of)};
    census_reader reader = {recording, clock, &result};
    find_censuses(&reader);
    find_watched(&reader);
    sl_recording_replay(recording, add_to_origin, &reader);
    sl_table sites = find_sites(&reader, stacks, stack_ids);
    choose_sites(&reader, &sites);
    sl_table_free(&sites);
    sl_recording_replay(recording, add_to_history, &reader);
    return result;
}

void sl_survivors_free(sl_survivors_by_site *survivors)
{
    sl_vector_free(&survivors->sites);
    free(survivors->positions);
    free(survivors->site_of);
    free(survivors->live_of);
}
