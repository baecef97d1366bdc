#include "reader/page_occupancy.h"

#include "util/containers.h"

static double read_up_to(sl_fields *record, double most)
{
    double count = (double)sl_fields_number(record);
    record->is_invalid |= count > most;
    return count;
}

void sl_occupancy_read_pages(sl_recording *recording, sl_fields *record)
{
    uint64_t wall_ns = sl_fields_number(record);
    uint64_t collection = sl_fields_number(record);
    sl_vector sizes = SL_VECTOR_OF(sl_occupancy);
    while (record->at < record->end && !record->is_invalid) {
        sl_occupancy size = {.slot_size = sl_fields_within(record, 1, UINT32_MAX)};
        size.pages = sl_fields_within(record, 1, UINT32_MAX);
        size.slots = (double)sl_fields_number(record);
        size.survivors = read_up_to(record, size.slots);
        size.empty_pages = read_up_to(record, size.pages);
        size.sparse_pages = read_up_to(record, size.pages - size.empty_pages);
        size.stragglers = read_up_to(record, size.survivors);
        record->is_invalid |= size.slots < size.pages;
        sl_append(&sizes, &size);
    }
    if (record->is_invalid) {
        sl_vector_free(&sizes);
        return;
    }
    sl_page_survey *survey = &recording->survey;
    sl_vector_free(&survey->sizes);
    *survey = (sl_page_survey){wall_ns, collection, sizes, survey->stragglers};
}

void sl_occupancy_read_memory(sl_recording *recording, sl_fields *record)
{
    sl_memory_note note = {sl_fields_number(record), .collection = recording->collections.count};
    note.resident_bytes = (double)sl_fields_number(record);
    note.heap_bytes = (double)sl_fields_number(record);
    note.own_bytes = (double)sl_fields_number(record);
    note.malloc_free_bytes = (double)sl_fields_number(record) - 1;
    if (!record->is_invalid)
        sl_append(&recording->memory_notes, &note);
}
