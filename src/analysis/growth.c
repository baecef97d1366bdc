#include "analysis/growth.h"

#include <math.h>

#include "analysis/object_costs.h"
#include "util/containers.h"

/* Collections, numbered from 1. 0 is the start of the recording. */
typedef struct {
    size_t baseline;
    size_t last_own;     /* the last that the program ran itself */
    size_t last_watched; /* of those, the last at which a site could be seen to rise */
    size_t last;
    size_t last_own_full;
    size_t previous_own_full;
} timeline;

typedef struct {
    sl_frame_id frame;
    sl_name_id class_name;
} site_key;

/* The objects of one class that one line made. */
typedef struct {
    site_key key;
    sl_amount live;
    sl_amount most;
    double deepest_fall;
    size_t highs;
    size_t last_own_high;
    size_t previous_own_high;
    double bytes_between_fulls;
    bool is_touched;

    /* In the second half. */
    double gained_bytes;
    double closing_bytes;
    double old_objects_gain;
    double bytes_at_high;
    size_t last_counted; /* the collection up to which its changes are growth, or 0 for none */
} site;

typedef struct {
    const sl_recording *recording;
    const sl_cost_reader *reader;
    timeline times;
    sl_table sites;
    uint32_t *site_ids; /* by origin */
    sl_vector touched;
} watch;

static const sl_collection *collection_at(const sl_recording *recording, size_t number)
{
    return sl_vector_at(&recording->collections, number - 1);
}

static double busy_share(const sl_recording *recording, size_t number)
{
    double total = (double)collection_at(recording, recording->collections.count)->busy_ns;
    return total > 0 ? (double)collection_at(recording, number)->busy_ns / total : 1;
}

static size_t end_of_watching(const sl_recording *recording, size_t last_own)
{
    for (size_t i = recording->watches.count; i > 0; i--) {
        const sl_watch *span = sl_vector_at(&recording->watches, i - 1);
        if (span->is_watched && span->collections > 0)
            return span->collections < last_own ? span->collections : last_own;
    }
    return last_own;
}

/* The baseline is the later of the middle collection and the last one in the first half of the busy
 * time. Wall time would put the middle of a server that then sat idle after all its work. */
static timeline lay_out(const sl_recording *recording)
{
    size_t count = recording->collections.count;
    timeline times = {.baseline = count / 2, .last_own = count, .last = count};
    while (times.baseline + SL_GROWTH_HIGHS < count &&
           busy_share(recording, times.baseline + 1) <= 0.5)
        times.baseline++;
    while (times.last_own > 0 && collection_at(recording, times.last_own)->is_closing)
        times.last_own--;
    times.last_watched = end_of_watching(recording, times.last_own);
    for (size_t number = 1; number <= times.last_own; number++) {
        if (!collection_at(recording, number)->is_full)
            continue;
        times.previous_own_full = times.last_own_full;
        times.last_own_full = number;
    }
    return times;
}

static bool is_built_in(const sl_recording *recording, sl_frame_id frame)
{
    return sl_file_at(recording, sl_frame_at(recording, frame)->file)->kind == SL_CODE_BUILTIN;
}

static void find_sites(watch *watching)
{
    const sl_recording *recording = watching->recording;
    sl_frame_id *charged = sl_zeroed(recording->stacks.count, sizeof *charged);
    for (sl_stack_id stack = 1; stack < recording->stacks.count; stack++) {
        const sl_stack_node *node = sl_stack_at(recording, stack);
        bool defers =
            is_built_in(recording, node->frame) && !is_built_in(recording, charged[node->callers]);
        charged[stack] = defers ? charged[node->callers] : node->frame;
    }
    for (size_t index = 0; index < recording->origins.count; index++) {
        const sl_origin *origin = sl_vector_at(&recording->origins, index);
        site_key key = {charged[origin->stack], origin->class_name};
        watching->site_ids[index] = sl_need_id(sl_table_intern(&watching->sites, &key));
    }
    free(charged);
}

static site *site_of(const watch *watching, size_t origin)
{
    return sl_table_entry(&watching->sites, watching->site_ids[origin]);
}

/* Falls are watched from well before the baseline, to take in at least one full collection. */
static void note_fall(const watch *watching, site *where, size_t collection)
{
    const timeline *times = &watching->times;
    bool is_watched = collection > times->baseline / 2 || collection >= times->last_own_full;
    if (is_watched && collection <= times->last_own)
        where->deepest_fall = fmax(where->deepest_fall, where->most.size - where->live.size);
    where->most.size = is_watched ? fmax(where->most.size, where->live.size) : where->live.size;
}

/* Shared buffers outlive the objects that made them, so their site can grow in bytes alone. Those
 * must rise by a clear step, or the changing entries of a full cache would set highs. */
static bool is_at_new_high(const site *where)
{
    return where->live.count > where->most.count ||
           where->live.size > where->bytes_at_high * (1 + 1.0 / 8);
}

static void note_highs(watch *watching, size_t collection)
{
    for (size_t i = 0; i < watching->touched.count; i++) {
        site *touched = *(site **)sl_vector_at(&watching->touched, i);
        touched->is_touched = false;
        note_fall(watching, touched, collection);
        if (!is_at_new_high(touched))
            continue;
        touched->most.count = fmax(touched->most.count, touched->live.count);
        touched->bytes_at_high = fmax(touched->bytes_at_high, touched->live.size);
        touched->highs++;
        if (collection <= watching->times.last_own) {
            touched->previous_own_high = touched->last_own_high;
            touched->last_own_high = collection;
        }
    }
    watching->touched.count = 0;
}

static void add_to_second_half(watch *watching, site *where, const sl_event *event,
                               sl_amount change)
{
    where->gained_bytes += change.size;
    if (event->collection > watching->times.last_own)
        where->closing_bytes += change.size;
    if (event->kind == SL_EVENT_RESIZED &&
        event->age > event->collection - watching->times.baseline)
        where->old_objects_gain += event->gained_bytes;
}

static void follow(void *context, const sl_event *event)
{
    watch *watching = context;
    const timeline *times = &watching->times;
    if (event->kind == SL_EVENT_COLLECTION) {
        note_highs(watching, event->collection);
        return;
    }
    site *where = site_of(watching, event->origin);
    if (!where->is_touched)
        sl_need(sl_vector_push(&watching->touched, &where));
    where->is_touched = true;
    sl_amount change = sl_live_cost(watching->recording, event).amount;
    sl_amount_add(&where->live, change);
    if (event->kind == SL_EVENT_RESIZED)
        where->most.size = fmax(where->most.size, where->live.size);
    if (event->collection > times->previous_own_full && event->collection <= times->last_own_full)
        where->bytes_between_fulls += change.size;
    if (event->collection > times->baseline && event->collection <= times->last)
        add_to_second_half(watching, where, event, change);
}

/* A closing collection proves little: its gain may be the end of something that stopped long ago.
 * A growing heap has ever rarer collections, so the program's own last one may be early. */
static bool is_late(const watch *watching, size_t collection)
{
    if (collection <= watching->times.baseline)
        return false;
    double share = busy_share(watching->recording, collection);
    return share >= 0.5 &&
           share >= 0.75 * busy_share(watching->recording, watching->times.last_watched);
}

/* The end of loading meets its first collection late in a process that then does little. Weighed as
 * a watched cycle, that one rise would outrank any leak. */
static bool is_end_of_loading(const watch *watching, const site *where)
{
    const sl_recording *recording = watching->recording;
    return recording->watches.count > 0 && where->previous_own_high > 0 &&
           busy_share(recording, where->previous_own_high) <
               busy_share(recording, where->last_own_high) / 4;
}

static bool grows_steadily(const watch *watching, const site *where)
{
    size_t watched = watching->times.last - watching->times.baseline;
    if (watched < SL_GROWTH_HIGHS || where->old_objects_gain > 0)
        return true;
    return where->highs >= SL_GROWTH_HIGHS && is_late(watching, where->last_own_high) &&
           !is_end_of_loading(watching, where);
}

/* When the closing collection frees a site's gain, that was either old garbage or a leak whose
 * holder went away as the program ended. Only a leak also grows from one full collection to the
 * next. */
static bool was_unwound(const watch *watching, const site *where)
{
    const timeline *times = &watching->times;
    double own_gain = where->gained_bytes - where->closing_bytes;
    if (own_gain <= 0 || where->gained_bytes >= own_gain / 2 || times->last_own_full == 0)
        return false;
    double pace = own_gain / (double)(times->last_own - times->baseline);
    double full_span = (double)(times->last_own_full - times->previous_own_full);
    return where->bytes_between_fulls / full_span >= pace / 4;
}

static void judge(const watch *watching, site *where)
{
    bool is_unwound = was_unwound(watching, where);
    double gain = where->gained_bytes - (is_unwound ? where->closing_bytes : 0);
    /* Buffers and old garbage rise and fall. A gain counts only well above such swings. */
    if (grows_steadily(watching, where) && gain > 2 * where->deepest_fall)
        where->last_counted = is_unwound ? watching->times.last_own : watching->times.last;
}

/* An estimate of a change rests on the gains and on the losses of older objects. One that is born
 * and dies after the baseline is neither. */
static void take_change(void *context, const sl_event *event)
{
    const watch *watching = context;
    const timeline *times = &watching->times;
    if (event->kind == SL_EVENT_COLLECTION || event->collection <= times->baseline)
        return;
    size_t last = watching->site_ids ? site_of(watching, event->origin)->last_counted : times->last;
    if (event->collection > last)
        return;
    sl_cost cost = sl_live_cost(watching->recording, event);
    if (last == times->last && event->age >= event->collection - times->baseline)
        cost.basis = event->objects;
    watching->reader->take(watching->reader, &cost);
}

static void read_change_in_range(const sl_cost_reader *reader)
{
    watch watching = {reader->recording, .reader = reader};
    SL_FOR_EACH (const sl_collection, collection, &reader->recording->collections) {
        watching.times.baseline += collection->wall_ns < reader->range->from_ns;
        watching.times.last += collection->wall_ns < reader->range->to_ns;
    }
    sl_recording_replay(reader->recording, take_change, &watching);
}

static void read_steady_growth(const sl_cost_reader *reader)
{
    const sl_recording *recording = reader->recording;
    watch watching = {.recording = recording,
                      .reader = reader,
                      .times = lay_out(recording),
                      .sites = SL_TABLE_OF(site, site_key),
                      .site_ids = sl_zeroed(recording->origins.count, sizeof(uint32_t)),
                      .touched = SL_VECTOR_OF(site *)};
    find_sites(&watching);
    sl_recording_replay(recording, follow, &watching);
    SL_FOR_EACH (site, where, &watching.sites.entries)
        judge(&watching, where);
    sl_recording_replay(recording, take_change, &watching);
    sl_vector_free(&watching.touched);
    free(watching.site_ids);
    sl_table_free(&watching.sites);
}

void sl_read_growth(const sl_cost_reader *reader)
{
    if (reader->range)
        read_change_in_range(reader);
    else if (!reader->is_replaced)
        read_steady_growth(reader);
}

size_t sl_growth_collections(const sl_recording *recording)
{
    timeline times = lay_out(recording);
    return times.last - times.baseline;
}
