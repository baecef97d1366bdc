/* Writes a heap's graph as it is given, and so keeps nothing for an object. The reader joins
 * references and allocation stacks to objects by address. */
#include <errno.h>
#include <stdlib.h>

#include "base/characters.h"
#include "base/varint.h"
#include "recorder/liveness.h"
#include "recorder/recorder.h"

enum {
    TITLE_MAX = 200,
    ITEM_SIZE_MAX = 512,
    /* Under a memory limit, the file has at most this much cached, or this part of what is
     * resident. */
    CACHED_BYTES = 1 << 20,
    CACHED_SHARE = 100,
    TYPE_FLAGS = SL_TYPE_ROOT | SL_TYPE_FOLDED | SL_TYPE_LAST_RESORT | SL_TYPE_ANCHOR |
                 SL_TYPE_KEYED | SL_TYPE_CONSERVATIVE,
};

static int64_t step_between(uintptr_t from, uintptr_t to)
{
    return (int64_t)(to >> SL_WORD_SHIFT) - (int64_t)(from >> SL_WORD_SHIFT);
}

/* A container pays for the file's pages until they are on the disk, and a snapshot can be a fifth
 * of the heap. */
static void bound_cached_pages(sl_recorder *recorder)
{
    uint64_t most =
        sl_greater_of(CACHED_BYTES, recorder->resident_memory.last.resident_bytes / CACHED_SHARE);
    if (!recorder->proportional.has_limit || recorder->has_failed ||
        recorder->sink.size - recorder->snapshot->evicted_size < most)
        return;
    sl_sink_evict(&recorder->sink);
    recorder->snapshot->evicted_size = recorder->sink.size;
}

/*  | the first collection that they met | address step | origin step | ... */
static void emit_tracked(sl_recorder *recorder, const sl_tracked_list *list)
{
    sl_record *record = &recorder->record;
    sl_tracked last = {0};
    for (size_t i = 0; i < list->count; i++) {
        const sl_tracked *entry = sl_tracked_list_at(list, i);
        /* A snapshot gives it its buffer's bytes, so it gets that buffer's origin or none. */
        if (entry->is_holder)
            continue;
        if (record->size > 0 &&
            (entry->born != last.born || record->size > SL_PAYLOAD_MAX - ITEM_SIZE_MAX))
            sl_recorder_emit(recorder, SL_TAG_TRACKED);
        if (record->size == 0) {
            bound_cached_pages(recorder);
            sl_record_number(record, entry->born);
            last = (sl_tracked){0};
        }
        sl_record_signed(record, step_between(last.object, entry->object));
        sl_record_signed(record, (int64_t)entry->origin - last.origin);
        last = *entry;
    }
    if (record->size > 0)
        sl_recorder_emit(recorder, SL_TAG_TRACKED);
}

/*  | wall time | collections so far | */
sl_status sl_snapshot_begin(sl_recorder *recorder)
{
    if (!SL_ENTER_IF(recorder, !recorder->is_in_callback))
        return sl_recorder_refusal(recorder);
    free(recorder->snapshot);
    recorder->snapshot = calloc(1, sizeof *recorder->snapshot);
    if (sl_recorder_check(recorder, recorder->snapshot ? 0 : ENOMEM)) {
        /* So that any object that is born after the snapshot meets a later collection first. */
        sl_liveness_adopt_newborns(recorder);
        const uint64_t fields[] = {sl_recorder_since_start(recorder, sl_os_monotonic_ns()),
                                   recorder->survivors.collections & SL_BORN_MASK};
        sl_recorder_emit_numbers(recorder, SL_TAG_SNAPSHOT, fields, SL_COUNT_OF(fields));
        emit_tracked(recorder, &recorder->survivors.old);
        emit_tracked(recorder, &recorder->survivors.young);
    }
    return sl_recorder_leave(recorder);
}

/*  | class name | the class's address, in words | flags | */
sl_type_id sl_snapshot_add_type(sl_recorder *recorder, sl_text class_name, uintptr_t class_object,
                                unsigned flags)
{
    if (!SL_ENTER_IF(recorder,
                     recorder->snapshot && sl_text_is_valid(class_name) && flags <= TYPE_FLAGS))
        return 0;
    sl_record_text(&recorder->record, class_name);
    sl_record_number(&recorder->record, class_object >> SL_WORD_SHIFT);
    sl_record_number(&recorder->record, flags);
    sl_recorder_emit(recorder, SL_TAG_TYPE);
    sl_type_id type = ++recorder->snapshot->type_count;
    sl_recorder_leave(recorder);
    return type;
}

SL_SLOW_PATH static void emit_items(sl_recorder *recorder)
{
    sl_record *items = &recorder->snapshot->items;
    if (!recorder->has_failed)
        sl_recorder_check(
            recorder, sl_sink_write(&recorder->sink, SL_TAG_OBJECTS, items->payload, items->size));
    items->size = 0;
    bound_cached_pages(recorder);
}

static inline void start_item(sl_recorder *recorder, sl_item_kind kind, uintptr_t address)
{
    sl_snapshot_writer *snapshot = recorder->snapshot;
    if (snapshot->items.size > SL_PAYLOAD_MAX - ITEM_SIZE_MAX)
        emit_items(recorder);
    sl_record_number(&snapshot->items, sl_zigzag(step_between(snapshot->last_address, address))
                                               << SL_ITEM_KIND_BITS |
                                           kind);
}

static void encode_object(sl_recorder *recorder, const sl_object *object)
{
    sl_snapshot_writer *snapshot = recorder->snapshot;
    start_item(recorder, SL_ITEM_OBJECT, object->address);
    sl_record_number(&snapshot->items, object->type);
    sl_record_number(&snapshot->items, object->bytes);
    snapshot->last_address = object->address;
    snapshot->last_type = object->type;
    if (object->title.size == 0)
        return;
    sl_text title = object->title;
    title.size = sl_fitting_size(title.bytes, title.size, title.encoding, TITLE_MAX);
    start_item(recorder, SL_ITEM_TITLE, object->address);
    sl_record_text(&snapshot->items, title);
}

static bool is_valid(const sl_recorder *recorder, const sl_object *object)
{
    if (!recorder->snapshot || !object || object->type - 1 >= recorder->snapshot->type_count ||
        object->address % (1U << SL_WORD_SHIFT) != 0 || object->bytes > SL_OBJECT_BYTES_MAX ||
        !sl_text_is_valid(object->title))
        return false;
    for (size_t i = 0; i < object->reference_count; i++) {
        if (!object->references || !sl_knows_name(recorder, object->references[i].label))
            return false;
    }
    return true;
}

sl_status sl_snapshot_add_object(sl_recorder *recorder, const sl_object *object)
{
    if (!SL_ENTER_IF(recorder, is_valid(recorder, object)))
        return sl_recorder_refusal(recorder);
    sl_snapshot_writer *snapshot = recorder->snapshot;
    if (!object->address || object->address != snapshot->last_address ||
        object->type != snapshot->last_type)
        encode_object(recorder, object);
    for (size_t i = 0; i < object->reference_count; i++) {
        sl_reference reference = object->references[i];
        start_item(recorder, reference.label ? SL_ITEM_LABELLED : SL_ITEM_REFERENCE,
                   reference.target);
        if (reference.label)
            sl_record_number(&snapshot->items, reference.label);
    }
    return sl_recorder_leave(recorder);
}

sl_status sl_snapshot_end(sl_recorder *recorder)
{
    if (!SL_ENTER_IF(recorder, recorder->snapshot))
        return sl_recorder_refusal(recorder);
    emit_items(recorder);
    sl_recorder_emit(recorder, SL_TAG_SNAPSHOT_END);
    free(recorder->snapshot);
    recorder->snapshot = NULL;
    return sl_recorder_leave(recorder);
}
