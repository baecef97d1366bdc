#include "report/fragmentation_json.h"

#include <math.h>

static void put_pages(sl_json_writer *json, const char *key, const sl_heap_row *row)
{
    sl_json_open(json, key, '{');
    if (row->pages.slot_size)
        sl_json_integer(json, "slot_size", row->pages.slot_size);
    sl_json_amount(json, "pages", row->pages.pages);
    sl_json_amount(json, "bytes", row->bytes);
    sl_json_amount(json, "slots", row->pages.slots);
    sl_json_amount(json, "live_slots", row->pages.survivors);
    sl_json_amount(json, "empty_pages", row->pages.empty_pages);
    sl_json_amount(json, "sparse_pages", row->pages.sparse_pages);
    sl_json_amount(json, "sparse_live_slots", row->pages.stragglers);
    sl_json_amount(json, "compactable_pages", row->compactable_pages);
    sl_json_amount(json, "compactable_bytes", row->compactable_bytes);
    sl_json_close(json, '}');
}

static void put_split(sl_json_writer *json, const sl_memory_split *split)
{
    static const char *const names[SL_MEMORY_PARTS] = {[SL_PART_SLOTS] = "slot_bytes",
                                                       [SL_PART_PROFILER] = "profiler_bytes",
                                                       [SL_PART_OWNED] = "owned_bytes",
                                                       [SL_PART_MALLOC_FREE] = "malloc_free_bytes",
                                                       [SL_PART_REST] = "other_bytes"};
    sl_json_open(json, NULL, '{');
    sl_json_amount(json, "time_ns", (double)split->wall_ns);
    sl_json_amount(json, "resident_bytes", split->resident_bytes);
    for (sl_memory_part part = 0; part < SL_MEMORY_PARTS; part++) {
        if (!isnan(split->parts[part]))
            sl_json_amount(json, names[part], split->parts[part]);
    }
    sl_json_close(json, '}');
}

static void put_history(sl_json_writer *json, const sl_heap_history *history)
{
    sl_json_open(json, NULL, '{');
    sl_json_integer(json, "pid", history->pid);
    if (history->has_survey) {
        sl_json_amount(json, "survey_collection", (double)history->survey_collection);
        sl_json_amount(json, "survey_ns", (double)history->survey_ns);
    }
    sl_json_open(json, "resident", '[');
    SL_FOR_EACH (const sl_memory_split, split, &history->splits)
        put_split(json, split);
    sl_json_close(json, ']');
    sl_json_close(json, '}');
}

void sl_json_put_fragmentation(sl_json_writer *json, const sl_report *report)
{
    const sl_heap_profile *heap = &report->profile.heap;
    put_pages(json, "heap", &heap->total);
    sl_json_open(json, "slot_sizes", '[');
    SL_FOR_EACH (const sl_heap_row, row, &heap->rows)
        put_pages(json, NULL, row);
    sl_json_close(json, ']');
    sl_json_open(json, "memory", '[');
    SL_FOR_EACH (const sl_heap_history, history, &heap->histories)
        put_history(json, history);
    sl_json_close(json, ']');
}
