/* A hash table of fixed-size entries, each with a small stable id that counts from 1.
 *
 * An entry is a struct that starts with its key. Keys are compared as bytes, so they must have no
 * padding. The table uses only base/block.h, so it works inside a GC. Not thread-safe. */
#ifndef SL_BASE_TABLE_H
#define SL_BASE_TABLE_H

#include <stdint.h>

#include "base/vector.h"

typedef struct {
    sl_vector entries;
    sl_vector free_ids;
    uint32_t *slots;
    unsigned slot_bits;
    uint32_t count;
    size_t key_size;
} sl_table;

#define SL_TABLE_OF(entry_type, key_type)                                                          \
    ((sl_table){.entries = SL_VECTOR_OF(entry_type),                                               \
                .free_ids = SL_VECTOR_OF(uint32_t),                                                \
                .key_size = sizeof(key_type)})

/* Returns the id of the entry with this key, or 0. */
uint32_t sl_table_find(const sl_table *table, const void *key);

/* Adds a zeroed entry for a key that is absent. Returns its id, or 0 when memory runs out.
 * Pointers to entries become invalid. */
uint32_t sl_table_add(sl_table *table, const void *key);

/* Finds the key or adds it. */
uint32_t sl_table_intern(sl_table *table, const void *key);

/* Zeroes the entry. A later entry may get its id. */
void sl_table_remove(sl_table *table, uint32_t id);

/* Makes the entries findable again after their keys were changed in place. */
void sl_table_reindex(sl_table *table);

/* Leaves the table empty and usable. */
void sl_table_free(sl_table *table);

static inline void *sl_table_entry(const sl_table *table, uint32_t id)
{
    return sl_vector_at(&table->entries, id - 1);
}

/* Returns the entry with this key, or NULL. */
static inline void *sl_table_find_entry(const sl_table *table, const void *key)
{
    uint32_t id = sl_table_find(table, key);
    return id ? sl_table_entry(table, id) : NULL;
}

/* Returns the entry with this key, which is added if it is new, or NULL when memory runs out. */
static inline void *sl_table_intern_entry(sl_table *table, const void *key)
{
    uint32_t id = sl_table_intern(table, key);
    return id ? sl_table_entry(table, id) : NULL;
}

/* Ids run from 1 to this. Removed entries among them are all zeroes. */
static inline uint32_t sl_table_last_id(const sl_table *table)
{
    return (uint32_t)table->entries.count;
}

#endif
