#include "reader/events.h"

#include <math.h>

#include "base/varint.h"
#include "reader/accruals.h"
#include "util/containers.h"

sl_event_reader sl_event_reader_new(void)
{
    return (sl_event_reader){.slots = SL_VECTOR_OF(sl_origin_slot),
                             .counter_blocks = SL_VECTOR_OF(sl_fields),
                             .selected = SL_VECTOR_OF(sl_event),
                             .unprotected = SL_VECTOR_OF(sl_event),
                             .buffers = SL_VECTOR_OF(sl_event),
                             .accruals = sl_accruals_new()};
}

void sl_event_reader_free(sl_event_reader *reader)
{
    sl_vector_free(&reader->slots);
    sl_vector_free(&reader->counter_blocks);
    sl_vector_free(&reader->selected);
    sl_vector_free(&reader->unprotected);
    sl_vector_free(&reader->buffers);
    sl_accruals_clear(&reader->accruals);
}

/* Its rows single out objects that are counted elsewhere. */
static bool is_selection(sl_tag tag)
{
    return tag == SL_TAG_STRAGGLERS || tag == SL_TAG_PINNED || tag == SL_TAG_BUFFERS ||
           tag == SL_TAG_UNPROTECTED;
}

static bool has_rows(sl_tag tag)
{
    return tag == SL_TAG_ALLOCATED || tag == SL_TAG_FREED || tag == SL_TAG_RESIZED ||
           tag == SL_TAG_CARRIED || tag == SL_TAG_COUNTED || tag == SL_TAG_ACCRUED ||
           tag == SL_TAG_COVERED || is_selection(tag);
}

/* Sizes follow the collection that they refine. The other rows come before theirs. */
static sl_event start_rows(const sl_event_reader *reader, sl_tag tag, sl_fields *record)
{
    if (tag == SL_TAG_CARRIED)
        return (sl_event){.kind = SL_EVENT_CARRIED, .age = sl_fields_within(record, 0, UINT32_MAX)};
    if (tag == SL_TAG_ACCRUED || tag == SL_TAG_COVERED)
        return (sl_event){.kind = SL_EVENT_ALLOCATED, .time = reader->epoch};
    if (tag == SL_TAG_ALLOCATED || tag == SL_TAG_COUNTED || is_selection(tag))
        return (sl_event){.kind = SL_EVENT_ALLOCATED,
                          .collection = reader->collections + 1,
                          .time.from_ns = is_selection(tag) ? 0 : reader->checkpoint_ns};
    bool is_freed = tag == SL_TAG_FREED;
    return (sl_event){.kind = is_freed ? SL_EVENT_FREED : SL_EVENT_RESIZED,
                      .collection = reader->collections + is_freed,
                      .time = reader->epoch,
                      .age = sl_fields_within(record, 0, UINT32_MAX)};
}

/* `*id` is the previous row's origin id, and becomes this one's. */
static bool read_row(const sl_event_reader *reader, sl_tag tag, sl_fields *record, uint64_t *id,
                     sl_event *event)
{
    if (record->at == record->end)
        return false;
    *id += (uint64_t)sl_fields_signed(record);
    record->is_invalid |= *id - 1 >= reader->slots.count;
    if (tag == SL_TAG_ACCRUED) {
        event->objects = (double)sl_fields_signed(record);
        event->bytes = (double)sl_fields_signed(record);
    } else if (tag == SL_TAG_COVERED) {
        event->covered_bytes = (double)sl_fields_number(record);
        event->covered_gain = (double)sl_fields_signed(record);
    } else if (event->kind != SL_EVENT_RESIZED) {
        event->objects = (double)sl_fields_number(record);
        event->bytes = (double)sl_fields_number(record);
    }
    if (event->kind == SL_EVENT_FREED || event->kind == SL_EVENT_RESIZED)
        event->gained_bytes = (double)sl_fields_signed(record);
    return !record->is_invalid;
}

/* The counters are the end of their record, after padding. */
static sl_fields read_counter_block(sl_fields *record)
{
    uint64_t count = sl_fields_number(record);
    record->is_invalid |= count > (uint64_t)(record->end - record->at) / SL_COUNTER_SIZE;
    size_t size = record->is_invalid ? 0 : count * SL_COUNTER_SIZE;
    return (sl_fields){record->end - size, record->end, false};
}

sl_range sl_event_epoch(sl_fields *record)
{
    uint64_t from_ns = sl_fields_number(record);
    uint64_t duration_ns = sl_fields_number(record);
    record->is_invalid |= duration_ns > UINT64_MAX - from_ns;
    return (sl_range){from_ns, from_ns + duration_ns};
}

bool sl_event_reader_accepts(const sl_event_reader *reader, sl_tag tag, sl_fields record)
{
    if (tag == SL_TAG_ORIGIN) {
        sl_fields_within(&record, 1, reader->slots.count + 1);
    } else if (tag == SL_TAG_COUNTERS) {
        read_counter_block(&record);
    } else if (has_rows(tag)) {
        sl_event event = start_rows(reader, tag, &record);
        for (uint64_t id = 0; read_row(reader, tag, &record, &id, &event);)
            continue;
    }
    return !record.is_invalid;
}

static void read_rows(sl_event_reader *reader, sl_tag tag, sl_fields *record,
                      sl_event_visitor *visit, void *context)
{
    sl_event event = start_rows(reader, tag, record);
    for (uint64_t id = 0; read_row(reader, tag, record, &id, &event);) {
        sl_origin_slot *slot = sl_vector_at(&reader->slots, id - 1);
        event.origin = slot->origin;
        if (tag == SL_TAG_COVERED) {
            slot->covered_bytes = event.covered_bytes;
            slot->covered_gain = event.covered_gain;
            continue;
        }
        event.covered_bytes = fmin(slot->covered_bytes, event.bytes);
        event.covered_gain = slot->covered_gain;
        slot->covered_bytes = slot->covered_gain = 0;
        if (tag == SL_TAG_ALLOCATED) {
            slot->objects += event.objects;
            slot->bytes += event.bytes;
            sl_accruals_divide(&reader->accruals, event, visit, context);
        } else if (tag == SL_TAG_ACCRUED) {
            sl_accruals_add(&reader->accruals, &event);
        } else if (tag == SL_TAG_COUNTED) {
            *slot = (sl_origin_slot){slot->origin, .objects = event.objects, .bytes = event.bytes};
        } else if (tag == SL_TAG_UNPROTECTED) {
            sl_append(&reader->unprotected, &event);
        } else if (is_selection(tag)) {
            event.allocated_bytes = event.bytes;
            sl_append(tag == SL_TAG_BUFFERS ? &reader->buffers : &reader->selected, &event);
        } else {
            visit(context, &event);
        }
    }
}

void sl_event_reader_read(sl_event_reader *reader, sl_tag tag, sl_fields record,
                          sl_event_visitor *visit, void *context)
{
    if (has_rows(tag)) {
        read_rows(reader, tag, &record, visit, context);
    } else if (tag == SL_TAG_ORIGIN) {
        uint64_t id = sl_fields_number(&record);
        if (id > reader->slots.count)
            sl_need(sl_vector_extend(&reader->slots, 1));
        ((sl_origin_slot *)sl_vector_at(&reader->slots, id - 1))->origin = reader->origins++;
    } else if (tag == SL_TAG_COUNTERS) {
        sl_fields block = read_counter_block(&record);
        sl_append(&reader->counter_blocks, &block);
    } else if (tag == SL_TAG_EPOCH) {
        reader->epoch = sl_event_epoch(&record);
    } else if (tag == SL_TAG_CHECKPOINT) {
        reader->checkpoint_ns = sl_fields_number(&record);
    } else if (tag == SL_TAG_RESUME) {
        reader->counter_blocks.count = 0;
    } else if (tag == SL_TAG_SURVEY || tag == SL_TAG_SPELL) {
        reader->selected.count = reader->unprotected.count = 0;
    } else if (tag == SL_TAG_COLLECTION) {
        reader->collections++;
        sl_accruals_clear(&reader->accruals);
        visit(context, &(sl_event){.kind = SL_EVENT_COLLECTION, .collection = reader->collections});
    }
}

static void keep(void *events, const sl_event *event)
{
    sl_append(events, event);
}

static void compare_counter(sl_event_reader *reader, const sl_origin_slot *slot,
                            const uint8_t *counter, sl_vector *events)
{
    size_t word = sizeof(uint64_t);
    double objects = (double)sl_fixed_get(counter, word) - slot->objects;
    uint64_t total_bytes =
        sl_fixed_get(counter + word, word) + sl_fixed_get(counter + 2 * word, word);
    double bytes = (double)total_bytes - slot->bytes;
    /* In a file that is being written, counters were read before the records and can be behind. */
    if (objects <= 0)
        return;
    sl_event event = {.kind = SL_EVENT_ALLOCATED,
                      .collection = reader->collections + 1,
                      .origin = slot->origin,
                      .objects = objects,
                      .bytes = bytes > 0 ? bytes : 0,
                      .time.from_ns = reader->checkpoint_ns};
    sl_accruals_divide(&reader->accruals, event, keep, events);
}

void sl_event_reader_find_unlogged(sl_event_reader *reader, sl_vector *events)
{
    size_t index = 0;
    for (size_t i = 0; i < reader->counter_blocks.count; i++) {
        const sl_fields *block = sl_vector_at(&reader->counter_blocks, i);
        const uint8_t *counter = block->at;
        for (; counter < block->end && index < reader->slots.count; counter += SL_COUNTER_SIZE)
            compare_counter(reader, sl_vector_at(&reader->slots, index++), counter, events);
    }
}
