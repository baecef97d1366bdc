#include "analysis/heap_profile.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/object_costs.h"
#include "util/alloc.h"

sl_heap_profile sl_heap_profile_new(void)
{
    return (sl_heap_profile){.rows = SL_VECTOR_OF(sl_heap_row),
                             .histories = SL_VECTOR_OF(sl_heap_history)};
}

void sl_heap_profile_free(sl_heap_profile *heap)
{
    for (size_t i = 0; i < heap->histories.count; i++)
        sl_vector_free(&((sl_heap_history *)sl_vector_at(&heap->histories, i))->splits);
    sl_vector_free(&heap->histories);
    sl_vector_free(&heap->rows);
}

/* ---- Pages ---- */

static void add_pages(sl_heap_row *row, const sl_occupancy *size)
{
    double slots_per_page = size->slots / size->pages;
    double needed = ceil(size->survivors / slots_per_page);
    double compactable = fmax(size->pages - size->empty_pages - needed, 0);
    row->pages.pages += size->pages;
    row->pages.slots += size->slots;
    row->pages.survivors += size->survivors;
    row->pages.empty_pages += size->empty_pages;
    row->pages.sparse_pages += size->sparse_pages;
    row->pages.stragglers += size->stragglers;
    row->bytes += size->slots * size->slot_size;
    row->survivor_bytes += size->survivors * size->slot_size;
    row->sparse_bytes += size->sparse_pages * slots_per_page * size->slot_size;
    row->compactable_pages += compactable;
    row->compactable_bytes += compactable * slots_per_page * size->slot_size;
}

static sl_heap_row *find_row(sl_heap_profile *heap, uint32_t slot_size)
{
    for (size_t i = 0; i < heap->rows.count; i++) {
        sl_heap_row *row = sl_vector_at(&heap->rows, i);
        if (row->pages.slot_size == slot_size)
            return row;
    }
    return sl_need(sl_vector_push(&heap->rows, &(sl_heap_row){.pages.slot_size = slot_size}));
}

/* ---- Resident memory ---- */

/* What objects own outside their slots, by collection. */
typedef struct {
    const sl_recording *recording;
    double *changes;
    double *of_the_dead;
} owned_bytes;

static void add_to_owned(void *context, const sl_event *event)
{
    const owned_bytes *owned = context;
    if (event->kind == SL_EVENT_COLLECTION)
        return;
    const sl_origin *origin = sl_vector_at(&owned->recording->origins, event->origin);
    double slot_size = (double)strtoul(sl_name_at(owned->recording, origin->path), NULL, 10);
    if (slot_size == 0)
        return;
    sl_amount change = sl_live_cost(owned->recording, event).amount;
    owned->changes[event->collection] += change.size - change.count * slot_size;
    if (event->kind == SL_EVENT_FREED)
        owned->of_the_dead[event->collection] += event->bytes - event->objects * slot_size;
}

/* Objects and malloc count memory that may never have been touched, so each part is cut to fit. */
static sl_memory_split split(const sl_memory_note *note, double owned)
{
    sl_memory_split result = {
        note->wall_ns,
        note->resident_bytes,
        {[SL_PART_SLOTS] = note->heap_bytes,
         [SL_PART_PROFILER] = note->own_bytes,
         [SL_PART_OWNED] = owned,
         [SL_PART_MALLOC_FREE] = note->malloc_free_bytes < 0 ? NAN : note->malloc_free_bytes,
         [SL_PART_REST] = INFINITY}};
    double left = note->resident_bytes;
    for (sl_memory_part part = 0; part < SL_MEMORY_PARTS; part++) {
        if (!isnan(result.parts[part]))
            left -= result.parts[part] = fmin(fmax(result.parts[part], 0), left);
    }
    return result;
}

static sl_vector split_all(const sl_recording *recording, sl_range range)
{
    size_t count = recording->collections.count + 2;
    owned_bytes owned = {recording, sl_zeroed(count, sizeof(double)),
                         sl_zeroed(count, sizeof(double))};
    sl_recording_replay(recording, add_to_owned, &owned);
    for (size_t collection = 1; collection < count; collection++)
        owned.changes[collection] += owned.changes[collection - 1];
    sl_vector splits = SL_VECTOR_OF(sl_memory_split);
    for (size_t i = 0; i < recording->memory_notes.count; i++) {
        const sl_memory_note *note = sl_vector_at(&recording->memory_notes, i);
        double bytes = owned.changes[note->collection] + owned.of_the_dead[note->collection];
        sl_memory_split parts = split(note, recording->interval ? bytes : NAN);
        if (note->kind == SL_MEMORY_SPLIT && sl_range_has(range, note->wall_ns))
            sl_need(sl_vector_push(&splits, &parts));
    }
    free(owned.changes);
    free(owned.of_the_dead);
    return splits;
}

void sl_heap_profile_add(sl_heap_profile *heap, const sl_recording *recording, sl_range range)
{
    const sl_page_survey *survey = &recording->survey;
    for (size_t i = 0; i < survey->sizes.count; i++) {
        const sl_occupancy *size = sl_vector_at(&survey->sizes, i);
        add_pages(find_row(heap, size->slot_size), size);
        add_pages(&heap->total, size);
    }
    sl_heap_history history = {recording->pid, survey->sizes.count > 0, survey->wall_ns,
                               survey->collection, split_all(recording, range)};
    sl_need(sl_vector_push(&heap->histories, &history));
}

static int compare_rows(const void *left, const void *right)
{
    uint32_t left_size = ((const sl_heap_row *)left)->pages.slot_size;
    uint32_t right_size = ((const sl_heap_row *)right)->pages.slot_size;
    return (left_size > right_size) - (left_size < right_size);
}

static double last_resident(const sl_heap_history *history)
{
    const sl_memory_split *splits = history->splits.items;
    return history->splits.count ? splits[history->splits.count - 1].resident_bytes : 0;
}

static int compare_histories(const void *left, const void *right)
{
    return (last_resident(left) < last_resident(right)) -
           (last_resident(left) > last_resident(right));
}

void sl_heap_profile_finish(sl_heap_profile *heap)
{
    sl_vector_sort(&heap->rows, compare_rows);
    sl_vector_sort(&heap->histories, compare_histories);
}
