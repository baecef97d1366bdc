#include "base/table.h"

#include <stdbool.h>
#include <string.h>

#include "base/block.h"
#include "base/compiler.h"
#include "base/hash.h"

enum {
    FIRST_SLOT_BITS = 6,
    MAX_SLOT_BITS = 31,
    /* Entries are placed again this many at a time, so that their cache misses overlap. */
    BATCH = 32,
};

static uint32_t slot_mask(const sl_table *table)
{
    return (UINT32_C(1) << table->slot_bits) - 1;
}

static uint32_t hash_of(const sl_table *table, const void *key)
{
    return (uint32_t)(sl_hash_bytes(key, table->key_size) >> 32);
}

static uint32_t home_slot(const sl_table *table, uint32_t hash)
{
    return hash >> (32 - table->slot_bits);
}

/* An id needs no more bits than a slot's number. The rest of a slot has the rest of the hash, so
 * that a search seldom reads an entry that is not the one. */
static uint32_t tag_of(const sl_table *table, uint32_t hash)
{
    return hash << table->slot_bits;
}

static void place(sl_table *table, uint32_t id, uint32_t hash)
{
    uint32_t slot = home_slot(table, hash);
    while (table->slots[slot])
        slot = (slot + 1) & slot_mask(table);
    table->slots[slot] = tag_of(table, hash) | id;
}

static int compare_ids(const void *left, const void *right)
{
    return sl_ascending(*(const uint32_t *)right, *(const uint32_t *)left);
}

void sl_table_reindex(sl_table *table)
{
    if (!table->slots)
        return;
    memset(table->slots, 0, sizeof *table->slots << table->slot_bits);
    /* Descending, so that the lowest free id is both the next to skip and the next to reuse. */
    sl_vector_sort(&table->free_ids, compare_ids);
    size_t unskipped = table->free_ids.count;
    uint32_t hashes[BATCH];
    for (uint32_t first = 1; first <= sl_table_last_id(table); first += BATCH) {
        uint32_t count = (uint32_t)sl_lesser_of(BATCH, sl_table_last_id(table) + 1 - first);
        for (uint32_t i = 0; i < count; i++) {
            hashes[i] = hash_of(table, sl_table_entry(table, first + i));
            __builtin_prefetch(&table->slots[home_slot(table, hashes[i])]);
        }
        for (uint32_t i = 0; i < count; i++) {
            if (unskipped &&
                *(uint32_t *)sl_vector_at(&table->free_ids, unskipped - 1) == first + i)
                unskipped--;
            else
                place(table, first + i, hashes[i]);
        }
    }
}

static bool make_room(sl_table *table)
{
    if (table->slots && table->count <= slot_mask(table) / 2)
        return true;
    unsigned bits = table->slots ? table->slot_bits + 1 : FIRST_SLOT_BITS;
    uint32_t *slots = bits <= MAX_SLOT_BITS ? sl_block_resize(NULL, sizeof *slots << bits) : NULL;
    if (!slots)
        return false;
    sl_block_free(table->slots);
    table->slots = slots;
    table->slot_bits = bits;
    sl_table_reindex(table);
    return true;
}

/* Keys are a few words, for which a call to memcmp costs more than the comparing. */
static bool is_same_key(const char *left, const char *right, size_t size)
{
    for (; size >= sizeof(uint32_t); size -= sizeof(uint32_t)) {
        if (memcmp(left + size - sizeof(uint32_t), right + size - sizeof(uint32_t),
                   sizeof(uint32_t)) != 0)
            return false;
    }
    return size == 0 || memcmp(left, right, size) == 0;
}

static inline uint32_t find(const sl_table *table, const void *key, uint32_t hash)
{
    if (!table->slots)
        return 0;
    uint32_t mask = slot_mask(table);
    for (uint32_t slot = home_slot(table, hash); table->slots[slot]; slot = (slot + 1) & mask) {
        uint32_t id = table->slots[slot] ^ tag_of(table, hash);
        if (id <= mask && is_same_key(sl_table_entry(table, id), key, table->key_size))
            return id;
    }
    return 0;
}

uint32_t sl_table_find(const sl_table *table, const void *key)
{
    return find(table, key, hash_of(table, key));
}

static uint32_t take_id(sl_table *table)
{
    if (table->free_ids.count)
        return *(uint32_t *)sl_vector_at(&table->free_ids, --table->free_ids.count);
    return sl_vector_extend(&table->entries, 1) ? sl_table_last_id(table) : 0;
}

static uint32_t add(sl_table *table, const void *key, uint32_t hash)
{
    uint32_t id = make_room(table) ? take_id(table) : 0;
    if (!id)
        return 0;
    memcpy(sl_table_entry(table, id), key, table->key_size);
    place(table, id, hash);
    table->count++;
    return id;
}

uint32_t sl_table_add(sl_table *table, const void *key)
{
    return add(table, key, hash_of(table, key));
}

uint32_t sl_table_intern(sl_table *table, const void *key)
{
    uint32_t hash = hash_of(table, key);
    uint32_t id = find(table, key, hash);
    return id ? id : add(table, key, hash);
}

static uint32_t home_of(const sl_table *table, uint32_t id)
{
    return home_slot(table, hash_of(table, sl_table_entry(table, id)));
}

void sl_table_remove(sl_table *table, uint32_t id)
{
    uint32_t mask = slot_mask(table);
    uint32_t hole = home_of(table, id);
    while ((table->slots[hole] & mask) != id)
        hole = (hole + 1) & mask;
    /* Pull back each later entry of the run that the hole would cut off from its home. */
    for (uint32_t slot = (hole + 1) & mask; table->slots[slot]; slot = (slot + 1) & mask) {
        uint32_t home = home_of(table, table->slots[slot] & mask);
        if (((slot - home) & mask) >= ((slot - hole) & mask)) {
            table->slots[hole] = table->slots[slot];
            hole = slot;
        }
    }
    table->slots[hole] = 0;
    memset(sl_table_entry(table, id), 0, table->entries.item_size);
    /* An id that can't be listed as free stays counted, as an entry that no key finds. */
    if (sl_vector_push(&table->free_ids, &id))
        table->count--;
}

void sl_table_free(sl_table *table)
{
    sl_vector_free(&table->entries);
    sl_vector_free(&table->free_ids);
    sl_block_free(table->slots);
    table->slots = NULL;
    table->count = 0;
}
