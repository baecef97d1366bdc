#include "report/json_heap.h"

#if SL_HAVE_JSON_C

#include "report/json_fields.h"

static void put_pages(json_object *object, const sl_heap_row *row)
{
    if (row->pages.slot_size)
        put_count(object, "slot_size", row->pages.slot_size);
    put_count(object, "pages", row->pages.pages);
    put_count(object, "bytes", row->bytes);
    put_count(object, "slots", row->pages.slots);
    put_count(object, "live_slots", row->pages.survivors);
    put_count(object, "empty_pages", row->pages.empty_pages);
    put_count(object, "sparse_pages", row->pages.sparse_pages);
    put_count(object, "sparse_live_slots", row->pages.stragglers);
    put_count(object, "compactable_pages", row->compactable_pages);
    put_count(object, "compactable_bytes", row->compactable_bytes);
}

static void put_split(json_object *object, const sl_memory_split *split)
{
    static const char *const names[SL_PARTS] = {[SL_PART_SLOTS] = "slot_bytes",
                                                [SL_PART_PROFILER] = "profiler_bytes",
                                                [SL_PART_OWNED] = "owned_bytes",
                                                [SL_PART_MALLOC_FREE] = "malloc_free_bytes",
                                                [SL_PART_REST] = "other_bytes"};
    put_count(object, "time_ns", (double)split->wall_ns);
    put_count(object, "resident_bytes", split->resident_bytes);
    for (sl_memory_part part = 0; part < SL_PARTS; part++) {
        if (!isnan(split->parts[part]))
            put_count(object, names[part], split->parts[part]);
    }
}

static void put_history(json_object *object, const sl_heap_history *history)
{
    put_count(object, "pid", history->pid);
    if (history->has_survey) {
        put_count(object, "survey_collection", (double)history->survey_collection);
        put_count(object, "survey_ns", (double)history->survey_ns);
    }
    json_object *splits = put(object, "resident", json_object_new_array());
    for (size_t i = 0; i < history->splits.count; i++)
        put_split(append(splits, json_object_new_object()), sl_vector_at(&history->splits, i));
}

void sl_json_put_heap(json_object *root, const sl_heap_profile *heap)
{
    put_pages(put(root, "heap", json_object_new_object()), &heap->total);
    json_object *sizes = put(root, "slot_sizes", json_object_new_array());
    for (size_t i = 0; i < heap->rows.count; i++)
        put_pages(append(sizes, json_object_new_object()), sl_vector_at(&heap->rows, i));
    json_object *memory = put(root, "memory", json_object_new_array());
    for (size_t i = 0; i < heap->histories.count; i++)
        put_history(append(memory, json_object_new_object()), sl_vector_at(&heap->histories, i));
}

#endif
