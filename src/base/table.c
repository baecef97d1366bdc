#include "base/table.h"

#include <stdbool.h>
#include <string.h>

#include "base/block.h"
#include "base/compiler.h"
#include "base/hash.h"

enum {
    FIRST_SLOT_BITS = 6,
    MAX_SLOT_BITS = 31,
};

static uint32_t slot_mask(const sl_table *table)
{
    return (UINT32_C(1) << table->slot_bits) - 1;
}

static uint32_t home_slot(const sl_table *table, const void *key)
{
    return (uint32_t)(sl_hash_bytes(key, table->key_size) >> (64 - table->slot_bits));
}

static void place(sl_table *table, uint32_t id)
{
    uint32_t slot = home_slot(table, sl_table_entry(table, id));
    while (table->slots[slot])
        slot = (slot + 1) & slot_mask(table);
    table->slots[slot] = id;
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
    for (uint32_t id = 1; id <= sl_table_last_id(table); id++) {
        if (unskipped && *(uint32_t *)sl_vector_at(&table->free_ids, unskipped - 1) == id)
            unskipped--;
        else
            place(table, id);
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

uint32_t sl_table_find(const sl_table *table, const void *key)
{
    if (!table->slots)
        return 0;
    for (uint32_t slot = home_slot(table, key);; slot = (slot + 1) & slot_mask(table)) {
        uint32_t id = table->slots[slot];
        if (!id || is_same_key(sl_table_entry(table, id), key, table->key_size))
            return id;
    }
}

static uint32_t take_id(sl_table *table)
{
    if (table->free_ids.count)
        return *(uint32_t *)sl_vector_at(&table->free_ids, --table->free_ids.count);
    return sl_vector_extend(&table->entries, 1) ? sl_table_last_id(table) : 0;
}

uint32_t sl_table_add(sl_table *table, const void *key)
{
    uint32_t id = make_room(table) ? take_id(table) : 0;
    if (!id)
        return 0;
    memcpy(sl_table_entry(table, id), key, table->key_size);
    place(table, id);
    table->count++;
    return id;
}

uint32_t sl_table_intern(sl_table *table, const void *key)
{
    uint32_t id = sl_table_find(table, key);
    return id ? id : sl_table_add(table, key);
}

void sl_table_remove(sl_table *table, uint32_t id)
{
    uint32_t mask = slot_mask(table);
    uint32_t hole = home_slot(table, sl_table_entry(table, id));
    while (table->slots[hole] != id)
        hole = (hole + 1) & mask;
    /* Pull back each later entry of the run that the hole would cut off from its home. */
    for (uint32_t slot = (hole + 1) & mask; table->slots[slot]; slot = (slot + 1) & mask) {
        uint32_t home = home_slot(table, sl_table_entry(table, table->slots[slot]));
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
