#include "adapters/ruby/core/weak_table.h"

#include "adapters/ruby/core/session.h"
#include "adapters/ruby/vm/heap.h"
#include "adapters/ruby/vm/names.h"
#include "base/compiler.h"

void sl_weak_table_reset(sl_weak_table *weak)
{
    sl_table_free(&weak->table);
    sl_vector_free(&weak->young_ids);
    *weak = (sl_weak_table){SL_TABLE_OF(sl_weak_entry, sl_weak_key), SL_VECTOR_OF(uint32_t), false};
}

static void list_as_young(sl_weak_table *weak, uint32_t id)
{
    if (!sl_vector_push(&weak->young_ids, &id))
        weak->has_unlisted_young = true;
}

sl_weak_entry *sl_weak_table_intern(sl_weak_table *weak, const sl_weak_key *key)
{
    uint32_t id = sl_table_find(&weak->table, key);
    if (!id) {
        id = sl_table_add(&weak->table, key);
        if (!id) {
            sl_session_fail_for_memory();
            return NULL;
        }
        list_as_young(weak, id);
    }
    return sl_table_entry(&weak->table, id);
}

void sl_weak_entry_name(sl_weak_entry *entry, sl_text text, bool is_dead)
{
    uint32_t hash = sl_text_hash(text);
    if (!entry->id)
        entry->id = sl_name_create(sl_session.recorder, text);
    else if (hash != entry->name_hash)
        sl_name_change(sl_session.recorder, entry->id, text);
    entry->name_hash = hash;
    if (is_dead)
        sl_name_retire(sl_session.recorder, entry->id);
}

static sl_fate fate_of(const sl_weak_key *key)
{
    sl_fate worst = SL_FATE_OLD;
    for (size_t i = 0; i < SL_COUNT_OF(key->objects); i++) {
        sl_fate fate = key->objects[i] ? sl_heap_fate(key->objects[i]) : SL_FATE_OLD;
        worst = fate < worst ? fate : worst;
    }
    return worst;
}

bool sl_weak_table_sweep(sl_weak_table *weak, bool full, sl_weak_callback *callback)
{
    bool sweeps_all = full || weak->has_unlisted_young;
    size_t count = sweeps_all ? sl_table_last_id(&weak->table) : weak->young_ids.count;
    bool any_died = false;
    /* The young are listed again in place, never ahead of the one being read. */
    weak->young_ids.count = 0;
    weak->has_unlisted_young = false;
    for (size_t i = 0; i < count; i++) {
        uint32_t id = sweeps_all ? (uint32_t)i + 1 : *(uint32_t *)sl_vector_at(&weak->young_ids, i);
        sl_weak_entry *entry = sl_table_entry(&weak->table, id);
        if (!entry->key.objects[0] && !entry->key.objects[1])
            continue;
        sl_fate fate = fate_of(&entry->key);
        if (callback)
            callback(entry, fate == SL_FATE_DEAD);
        if (fate == SL_FATE_YOUNG)
            list_as_young(weak, id);
        if (fate == SL_FATE_DEAD) {
            sl_table_remove(&weak->table, id);
            any_died = true;
        }
    }
    return any_died;
}

void sl_weak_table_visit(sl_weak_table *weak, sl_visitor *visit)
{
    bool any_moved = false;
    for (uint32_t id = 1; id <= sl_table_last_id(&weak->table); id++) {
        sl_weak_key *key = sl_table_entry(&weak->table, id);
        for (size_t i = 0; i < SL_COUNT_OF(key->objects); i++) {
            VALUE before = key->objects[i];
            key->objects[i] = before ? visit(before) : 0;
            any_moved |= key->objects[i] != before;
        }
    }
    if (any_moved)
        sl_table_reindex(&weak->table);
}
