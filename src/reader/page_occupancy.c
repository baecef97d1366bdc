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

static sl_memory_note read_figures(const sl_recording *recording, sl_fields *record)
{
    sl_memory_note note = {sl_fields_number(record), .collection = recording->collections.count};
    note.resident_bytes = (double)sl_fields_number(record);
    note.heap_bytes = (double)sl_fields_number(record);
    note.own_bytes = (double)sl_fields_number(record);
    return note;
}

static void add_note(sl_recording *recording, const sl_fields *record, sl_memory_note note)
{
    sl_vector *notes = &recording->memory_notes;
    if (record->is_invalid)
        return;
    const sl_memory_note *last = notes->count ? sl_vector_at(notes, notes->count - 1) : &note;
    note.wall_ns = sl_greater_of(note.wall_ns, last->wall_ns);
    sl_append(notes, &note);
    if (note.kind != SL_MEMORY_SPLIT)
        recording->wall_ns = sl_greater_of(recording->wall_ns, note.wall_ns);
}

void sl_occupancy_read_memory(sl_recording *recording, sl_fields *record)
{
    sl_memory_note note = read_figures(recording, record);
    note.malloc_free_bytes = (double)sl_fields_number(record) - 1;
    add_note(recording, record, note);
}

void sl_occupancy_read_resident(sl_recording *recording, sl_fields *record)
{
    sl_memory_note note = read_figures(recording, record);
    note.malloc_free_bytes = -1;
    note.kind = sl_fields_number(record) ? SL_MEMORY_PEAK : SL_MEMORY_READING;
    add_note(recording, record, note);
}

void sl_occupancy_read_breakdown(sl_recording *recording, sl_fields *record)
{
    const sl_vector *all = &recording->breakdowns;
    sl_breakdown breakdown = {.wall_ns = sl_fields_number(record)};
    for (sl_fact fact = 0; fact < SL_FACTS; fact++)
        breakdown.facts[fact] = (double)sl_fields_number(record);
    if (all->count > 0)
        breakdown.wall_ns = sl_greater_of(
            breakdown.wall_ns, ((const sl_breakdown *)sl_vector_at(all, all->count - 1))->wall_ns);
    if (!record->is_invalid)
        sl_append(&recording->breakdowns, &breakdown);
}
