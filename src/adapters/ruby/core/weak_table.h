/* Maps Ruby objects to the recorder's ids without keeping the objects alive. Addresses get reused,
 * so its owner must sweep it at the end of every marking, or else mark its keys. Use it
 * within the session. */
#ifndef SL_RUBY_CORE_WEAK_TABLE_H
#define SL_RUBY_CORE_WEAK_TABLE_H

#include "adapters/ruby/vm/ruby_api.h"
#include "base/table.h"
#include "slotlight/slotlight.h"

typedef struct {
    VALUE objects[2]; /* either may be 0; the entry dies with the first to go */
    uintptr_t detail;
} sl_weak_key;

typedef struct {
    sl_weak_key key;
    uint32_t id;
    uint32_t name_hash;       /* of a class or a thread */
    int32_t number;           /* a frame's line, or a thread's place in the order of arrival */
    bool has_anonymous_owner; /* of a frame */
    bool had_anonymous_owner;
} sl_weak_entry;

typedef struct {
    sl_table table;
    sl_vector young_ids; /* all that a minor collection can kill */
    bool has_unlisted_young;
} sl_weak_table;

typedef void sl_weak_callback(sl_weak_entry *entry, bool is_dead);

/* Frees what the table holds, if anything, and makes it usable. */
void sl_weak_table_reset(sl_weak_table *weak);

/* Finds or adds an entry; a new one has the id 0. Returns NULL, and fails the recording, when
 * memory runs out. */
sl_weak_entry *sl_weak_table_intern(sl_weak_table *weak, const sl_weak_key *key);

/* Creates the entry's name in the recording, or changes it if the text is new. A dead entry's name
 * is then retired. */
void sl_weak_entry_name(sl_weak_entry *entry, sl_text text, bool is_dead);

/* Shows `callback`, if given, each entry that could have died. Returns whether any did. */
bool sl_weak_table_sweep(sl_weak_table *weak, bool full, sl_weak_callback *callback);

/* Replaces each object with what `visit` returns for it. */
void sl_weak_table_visit(sl_weak_table *weak, sl_visitor *visit);

#endif
