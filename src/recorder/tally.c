#include "recorder/tally.h"

#include <errno.h>

#include "base/varint.h"
#include "recorder/epochs.h"
#include "recorder/recorder.h"

enum {
    ROW_SIZE_MAX = 4 * SL_VARINT_MAX,
};

sl_tally *sl_tally_open(sl_recorder *recorder, sl_origin_id origin)
{
    sl_tally *tally = sl_vector_push(&recorder->tallies, &(sl_tally){.origin = origin});
    if (sl_recorder_check(recorder, tally ? 0 : ENOMEM))
        sl_origin_at(recorder, origin)->tally = (uint32_t)recorder->tallies.count;
    return tally;
}

static bool has_gains(sl_tag tag)
{
    return tag == SL_TAG_FREED || tag == SL_TAG_RESIZED;
}

/* A shared buffer has bytes and is no object. */
static bool belongs_in(const sl_tally *tally, sl_tag tag)
{
    if (tag == SL_TAG_BUFFERS)
        return tally->buffers > 0;
    if (tag == SL_TAG_ACCRUED)
        return tally->accrued_objects != 0 || tally->accrued_bytes != 0;
    if (!has_gains(tag))
        return tally->born_objects > 0 || tally->born_bytes > 0;
    bool has_deaths = tally->dead_objects > 0 || tally->dead_bytes > 0;
    if (tag == SL_TAG_FREED)
        return has_deaths;
    return !has_deaths && (tally->gained_bytes != 0 || tally->gained_covered != 0);
}

/*  ALLOCATED        | origin | objects | bytes |                   ...
 *  PINNED           | origin | objects | bytes |                   ...
 *  STRAGGLERS       | origin | objects | bytes |                   ...
 *  UNPROTECTED      | origin | objects | bytes |                   ...
 *  BUFFERS          | origin | buffers | bytes |                   ...
 *  ACCRUED          | origin | objects (signed) | bytes (signed) | ...
 *  CARRIED    | age | origin | objects | bytes |                   ...
 *  FREED      | age | origin | objects | bytes | gained (signed) | ...
 *  RESIZED    | age | origin | gained (signed) |                   ...
 *  An origin is the signed step from the one before it in the record, or from 0. */
static void encode_row(sl_record *record, sl_tag tag, const sl_tally *tally, sl_origin_id previous)
{
    sl_record_signed(record, (int64_t)tally->origin - previous);
    if (tag == SL_TAG_ACCRUED) {
        sl_record_signed(record, tally->accrued_objects);
        sl_record_signed(record, tally->accrued_bytes);
        return;
    }
    if (!has_gains(tag)) {
        bool of_buffers = tag == SL_TAG_BUFFERS;
        sl_record_number(record, of_buffers ? tally->buffers : tally->born_objects);
        sl_record_number(record, of_buffers ? tally->buffer_bytes : tally->born_bytes);
        return;
    }
    if (tag == SL_TAG_FREED) {
        sl_record_number(record, tally->dead_objects);
        sl_record_number(record, tally->dead_bytes);
    }
    sl_record_signed(record, tally->gained_bytes);
}

static void emit_rows(sl_recorder *recorder, sl_tag tag, uint32_t age)
{
    sl_record *record = &recorder->record;
    sl_origin_id previous = 0;
    for (size_t i = 0; i < recorder->tallies.count; i++) {
        const sl_tally *tally = sl_vector_at(&recorder->tallies, i);
        if (!belongs_in(tally, tag))
            continue;
        if (!previous && (has_gains(tag) || tag == SL_TAG_CARRIED))
            sl_record_number(record, age);
        encode_row(record, tag, tally, previous);
        previous = tally->origin;
        if (record->size > SL_PAYLOAD_MAX - ROW_SIZE_MAX) {
            sl_recorder_emit(recorder, tag);
            previous = 0;
        }
    }
    if (previous)
        sl_recorder_emit(recorder, tag);
}

/*  | origin | bytes | gained (signed) | ...   The covered parts of the rows that follow. */
static void emit_covered(sl_recorder *recorder, sl_tag tag)
{
    sl_record *record = &recorder->record;
    sl_origin_id previous = 0;
    SL_FOR_EACH (const sl_tally, tally, &recorder->tallies) {
        uint64_t bytes = has_gains(tag) ? tally->dead_covered : tally->born_covered;
        int64_t gained = has_gains(tag) ? tally->gained_covered : 0;
        if ((bytes == 0 && gained == 0) || !belongs_in(tally, tag))
            continue;
        sl_record_signed(record, (int64_t)tally->origin - previous);
        sl_record_number(record, bytes);
        sl_record_signed(record, gained);
        previous = record->size > SL_PAYLOAD_MAX - ROW_SIZE_MAX ? 0 : tally->origin;
        if (!previous)
            sl_recorder_emit(recorder, SL_TAG_COVERED);
    }
    if (previous)
        sl_recorder_emit(recorder, SL_TAG_COVERED);
}

static void emit_with_covered(sl_recorder *recorder, sl_tag tag, uint32_t age)
{
    if (recorder->native.measure_cover && tag != SL_TAG_PINNED && tag != SL_TAG_STRAGGLERS &&
        tag != SL_TAG_UNPROTECTED)
        emit_covered(recorder, tag);
    emit_rows(recorder, tag, age);
}

/*  | wall time at its start | duration | */
static void emit_epoch(sl_recorder *recorder)
{
    uint32_t key = recorder->tally_epoch;
    sl_epoch time = sl_epochs_time(&recorder->epochs, (uint16_t)(key >> 1), key & 1);
    sl_epoch *written = &recorder->written_epoch;
    if (time.from_ns != written->from_ns || time.to_ns != written->to_ns)
        sl_recorder_emit_numbers(recorder, SL_TAG_EPOCH,
                                 (uint64_t[]){time.from_ns, time.to_ns - time.from_ns}, 2);
    *written = time;
    recorder->tally_epoch = 0;
}

void sl_tally_flush(sl_recorder *recorder, uint32_t age)
{
    if (recorder->tally_epoch) {
        emit_epoch(recorder);
        emit_rows(recorder, SL_TAG_ACCRUED, age);
    }
    emit_with_covered(recorder, SL_TAG_ALLOCATED, age);
    emit_rows(recorder, SL_TAG_BUFFERS, age);
    emit_with_covered(recorder, SL_TAG_FREED, age);
    emit_with_covered(recorder, SL_TAG_RESIZED, age);
    for (size_t i = 0; i < recorder->tallies.count; i++) {
        const sl_tally *tally = sl_vector_at(&recorder->tallies, i);
        sl_origin_entry *origin = sl_origin_at(recorder, tally->origin);
        origin->live += tally->born_objects - tally->dead_objects;
        origin->tally = 0;
    }
    recorder->tallies.count = 0;
}

void sl_tally_set_epoch(sl_recorder *recorder, uint16_t number, bool is_growth, uint32_t age)
{
    uint32_t key = sl_tally_epoch_key(number, is_growth);
    if (recorder->tally_epoch && recorder->tally_epoch != key)
        sl_tally_flush(recorder, age);
    recorder->tally_epoch = key;
}

void sl_tally_forget(sl_recorder *recorder)
{
    const sl_tally *tallies = recorder->tallies.items;
    for (size_t i = 0; i < recorder->tallies.count; i++)
        sl_origin_at(recorder, tallies[i].origin)->tally = 0;
    recorder->tallies.count = 0;
}

void sl_tally_flush_as(sl_recorder *recorder, sl_tag tag, uint32_t age)
{
    emit_with_covered(recorder, tag, age);
    sl_tally_forget(recorder);
}
