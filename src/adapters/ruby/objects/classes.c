#include "adapters/ruby/objects/classes.h"

#include <stdio.h>
#include <string.h>

#include "adapters/ruby/core/session.h"
#include "adapters/ruby/core/weak_table.h"
#include "adapters/ruby/vm/heap.h"

static sl_weak_table classes;
static sl_stale_words dead_classes;
static sl_name_id kinds[RUBY_T_MASK + 1 + SL_VM_INTERNAL_KINDS];

static const char *const type_names[RUBY_T_MASK + 1] = {
    [T_CLASS] = "Class",        [T_MODULE] = "Module",    [T_ICLASS] = "(VM iclass)",
    [T_STRING] = "(VM string)", [T_ARRAY] = "(VM array)", [T_HASH] = "(VM hash)",
    [T_DATA] = "(VM data)",
};

void sl_classes_reset(void)
{
    sl_weak_table_reset(&classes);
    memset(kinds, 0, sizeof kinds);
}

sl_text sl_class_text(sl_text_room *room, VALUE key)
{
    if (!FIXNUM_P(key))
        return sl_text_of_class_in(room, key);
    unsigned kind = FIX2UINT(key);
    if (kind <= RUBY_T_MASK)
        return sl_text_of_literal(type_names[kind] ? type_names[kind] : "(VM object)");
    snprintf(room->bytes, sizeof room->bytes, "(VM %s)",
             sl_heap_internal_kind_name(kind - RUBY_T_MASK - 1));
    return sl_text_of_literal(room->bytes);
}

/* A class can get its name after its first instances. */
static void keep_named(sl_weak_entry *entry, bool is_dead)
{
    sl_weak_entry_name(entry, sl_text_of_class(entry->key.objects[0]), is_dead);
}

sl_name_id sl_class_name(VALUE key)
{
    if (FIXNUM_P(key)) {
        static sl_text_room room;
        unsigned kind = FIX2UINT(key);
        if (!kinds[kind])
            kinds[kind] = sl_name_create(sl_session.recorder, sl_class_text(&room, key));
        return kinds[kind];
    }
    sl_weak_entry *entry = sl_weak_table_intern(&classes, &(sl_weak_key){.objects = {key}});
    if (!entry)
        return 0;
    keep_named(entry, false);
    return entry->id;
}

static void keep_or_forget(sl_weak_entry *entry, bool is_dead)
{
    keep_named(entry, is_dead);
    if (is_dead)
        sl_stale_words_add(&dead_classes, entry->key.objects[0]);
}

void sl_classes_sweep(bool full, sl_memo *cache)
{
    if (sl_weak_table_sweep(&classes, full, keep_or_forget))
        sl_memo_sweep(cache, &dead_classes);
}

void sl_classes_visit(sl_visitor *visit)
{
    sl_weak_table_visit(&classes, visit);
}
