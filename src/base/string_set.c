#include "base/string_set.h"

#include <string.h>

#include "base/hash.h"

typedef struct {
    uint64_t hash;
    uint32_t size;
    uint32_t collisions;
} string_key;

typedef struct {
    string_key key;
    size_t offset;
} string_entry;

sl_string_set sl_string_set_new(void)
{
    return (sl_string_set){SL_TABLE_OF(string_entry, string_key), SL_VECTOR_OF(char)};
}

/* Leaves `key` at the first that is free, if the string is not there. */
static uint32_t find(const sl_string_set *set, const char *bytes, size_t size, string_key *key)
{
    *key = (string_key){sl_hash_bytes(bytes, size), (uint32_t)size, 0};
    uint32_t id = 0;
    while ((id = sl_table_find(&set->index, key)) &&
           memcmp(sl_string_set_at(set, id), bytes, size) != 0)
        key->collisions++;
    return id;
}

uint32_t sl_string_set_find(const sl_string_set *set, const char *bytes, size_t size)
{
    return find(set, bytes, size, &(string_key){0});
}

uint32_t sl_string_set_intern(sl_string_set *set, const char *bytes, size_t size)
{
    string_key key;
    uint32_t id = find(set, bytes, size, &key);
    if (id)
        return id;
    size_t offset = set->bytes.count;
    char *copy = sl_vector_extend(&set->bytes, size + 1);
    id = copy ? sl_table_add(&set->index, &key) : 0;
    if (!id)
        return 0;
    memcpy(copy, bytes, size);
    ((string_entry *)sl_table_entry(&set->index, id))->offset = offset;
    return id;
}

const char *sl_string_set_at(const sl_string_set *set, uint32_t id)
{
    const string_entry *entry = sl_table_entry(&set->index, id);
    return sl_vector_at(&set->bytes, entry->offset);
}

void sl_string_set_free(sl_string_set *set)
{
    sl_table_free(&set->index);
    sl_vector_free(&set->bytes);
}
