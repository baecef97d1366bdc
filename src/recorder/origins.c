#include "recorder/origins.h"

#include <errno.h>

#include "recorder/metadata_cache.h"
#include "recorder/recorder.h"
#include "recorder/stack_storage.h"

enum {
    /* The least room past the cap for origins on the overflow stack, so that the totals of classes
     * and labels stay right. */
    OVERFLOW_ORIGINS = 16384,
    /* And past that, for one with each label. */
    LAST_RESORT_ORIGINS = 65536,
    PURGE_MINIMUM = 1024,
};

sl_origins sl_origins_new(void)
{
    return (sl_origins){.table = SL_TABLE_OF(sl_origin_entry, sl_origin_key),
                        .retired_names = SL_TABLE_OF(sl_name_id, sl_name_id)};
}

void sl_origins_free(sl_origins *origins)
{
    sl_table_free(&origins->table);
    sl_table_free(&origins->retired_names);
}

/*  | id | text | */
static void emit_name(sl_recorder *recorder, sl_name_id name, sl_text text)
{
    sl_record_number(&recorder->record, name);
    sl_record_text(&recorder->record, text);
    sl_recorder_emit(recorder, SL_TAG_NAME);
}

sl_name_id sl_name_create(sl_recorder *recorder, sl_text text)
{
    if (!SL_ENTER_IF(recorder, sl_text_is_valid(text)))
        return 0;
    sl_name_id name = ++recorder->origins.name_count;
    if (sl_recorder_check(recorder, name ? 0 : EOVERFLOW))
        emit_name(recorder, name, text);
    sl_recorder_leave(recorder);
    return name;
}

sl_status sl_name_change(sl_recorder *recorder, sl_name_id name, sl_text text)
{
    if (!SL_ENTER_IF(recorder, name && sl_knows_name(recorder, name) && sl_text_is_valid(text)))
        return sl_recorder_refusal(recorder);
    emit_name(recorder, name, text);
    return sl_recorder_leave(recorder);
}

sl_status sl_name_retire(sl_recorder *recorder, sl_name_id name)
{
    if (!SL_ENTER_IF(recorder, name && sl_knows_name(recorder, name)))
        return sl_recorder_refusal(recorder);
    sl_recorder_check(recorder,
                      sl_table_intern(&recorder->origins.retired_names, &name) ? 0 : ENOMEM);
    sl_metadata_cache_retire_name(&recorder->metadata, name);
    return sl_recorder_leave(recorder);
}

/*  | id | stack | class name | thread name | path name | odds, unless they are the interval | */
static void emit_origin(sl_recorder *recorder, sl_origin_id id)
{
    const sl_origin_key *key = &sl_origin_at(recorder, id)->key;
    const uint64_t fields[] = {
        id,       key->origin.stack, key->origin.class_name, key->origin.thread, key->origin.path,
        key->odds};
    sl_recorder_emit_numbers(recorder, SL_TAG_ORIGIN, fields, SL_COUNT_OF(fields) - !key->odds);
}

void sl_origins_repeat(sl_recorder *recorder)
{
    for (sl_origin_id id = 1; id <= sl_table_last_id(&recorder->origins.table); id++)
        emit_origin(recorder, id);
}

static sl_origin_id add(sl_recorder *recorder, const sl_origin_key *key)
{
    sl_origin_id id = sl_table_add(&recorder->origins.table, key);
    if (!sl_recorder_check(recorder, id ? 0 : ENOMEM))
        return 0;
    if (id > recorder->sink.counter_count &&
        !sl_recorder_check(recorder, sl_sink_add_counters(&recorder->sink)))
        return 0;
    recorder->origins.added_since_purge++;
    emit_origin(recorder, id);
    return id;
}

static sl_origin_id intern_below(sl_recorder *recorder, const sl_origin_key *key, uint32_t limit)
{
    const sl_table *table = &recorder->origins.table;
    sl_origin_id id = sl_table_find(table, key);
    return id || table->count >= limit ? id : add(recorder, key);
}

/* The lane's last resort has no label, and the odds of its first object. */
static sl_origin_id intern_overflow(sl_lane *lane, sl_origin_key key)
{
    sl_recorder *recorder = lane->recorder;
    uint32_t limit =
        recorder->max_stacks + (uint32_t)sl_greater_of(OVERFLOW_ORIGINS, recorder->max_stacks / 2);
    key.origin.stack = sl_stack_storage_overflow_like(recorder, key.origin.stack);
    sl_origin_id id = intern_below(recorder, &key, limit);
    if (id)
        return id;
    sl_name_id *name = &recorder->origins.overflow_name;
    *name = *name ? *name : sl_name_create(recorder, sl_text_of("(overflow)"));
    key.origin = (sl_origin){key.origin.stack, *name, *name, *name};
    id = intern_below(recorder, &key, limit + LAST_RESORT_ORIGINS);
    if (!id && !lane->overflow_origin) {
        key.origin.stack = sl_stack_storage_overflow(recorder);
        lane->overflow_origin = intern_below(recorder, &key, UINT32_MAX);
    }
    return id ? id : lane->overflow_origin;
}

static bool knows_origin(const sl_recorder *recorder, const sl_origin *origin)
{
    return origin && sl_knows_stack(recorder, origin->stack) &&
           sl_knows_name(recorder, origin->class_name) && sl_knows_name(recorder, origin->thread) &&
           sl_knows_name(recorder, origin->path);
}

static sl_origin_id intern_and_leave(sl_lane *lane, sl_origin_key key)
{
    sl_recorder *recorder = lane->recorder;
    sl_origin_id id = intern_below(recorder, &key, recorder->max_stacks);
    if (!id && !sl_recorder_has_failed(recorder))
        id = intern_overflow(lane, key);
    sl_recorder_leave(recorder);
    return id;
}

sl_origin_id sl_lane_intern(sl_lane *lane, const sl_origin *origin)
{
    sl_recorder *recorder = lane ? lane->recorder : NULL;
    if (!SL_ENTER_IF(recorder, lane->tail && knows_origin(recorder, origin)))
        return 0;
    return intern_and_leave(lane, (sl_origin_key){*origin, 0});
}

sl_origin_id sl_lane_intern_at_odds(sl_lane *lane, const sl_origin *origin, uint32_t odds)
{
    sl_recorder *recorder = lane ? lane->recorder : NULL;
    if (!SL_ENTER_IF(recorder, lane->tail && knows_origin(recorder, origin) && odds > 0 &&
                                   (recorder->interval > 1 || odds == recorder->interval)))
        return 0;
    return intern_and_leave(lane, (sl_origin_key){*origin, odds == recorder->interval ? 0 : odds});
}

/*  | odds | whether it was watched | objects | those counted | */
sl_status sl_recorder_note_watch(sl_recorder *recorder, const sl_watch_span *span)
{
    if (!SL_ENTER_IF(recorder, span && span->odds > 0 && recorder->interval > 1))
        return sl_recorder_refusal(recorder);
    recorder->watches_cycles = true;
    const uint64_t fields[] = {span->odds, span->is_watched, span->objects, span->counted};
    sl_recorder_emit_numbers(recorder, SL_TAG_WATCH, fields, SL_COUNT_OF(fields));
    return sl_recorder_leave(recorder);
}

static bool uses_retired_name(const sl_origins *origins, const sl_origin *origin)
{
    return sl_table_find(&origins->retired_names, &origin->thread) ||
           sl_table_find(&origins->retired_names, &origin->class_name) ||
           sl_table_find(&origins->retired_names, &origin->path);
}

void sl_origins_purge(sl_origins *origins)
{
    /* A pass is paid for by the entries that were added since the last one. */
    uint32_t due = origins->table.count / 4 + PURGE_MINIMUM;
    if (origins->added_since_purge + origins->retired_names.count < due)
        return;
    for (sl_origin_id id = 1; id <= sl_table_last_id(&origins->table); id++) {
        sl_origin_entry *entry = sl_table_entry(&origins->table, id);
        if (uses_retired_name(origins, &entry->key.origin))
            entry->is_retired = true;
        if (entry->is_retired && entry->live == 0)
            sl_table_remove(&origins->table, id);
    }
    sl_table_free(&origins->retired_names);
    origins->added_since_purge = 0;
}
