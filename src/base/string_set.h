/* Interns byte strings as ids that count from 1. It owns its copies. Not thread-safe. */
#ifndef SL_BASE_STRING_SET_H
#define SL_BASE_STRING_SET_H

#include "base/table.h"

typedef struct {
    sl_table index;
    sl_vector bytes;
} sl_string_set;

sl_string_set sl_string_set_new(void);

/* Returns 0 when memory runs out. A new string gets the id after the last one. */
uint32_t sl_string_set_intern(sl_string_set *set, const char *bytes, size_t size);

/* The id of a string that is in the set, or 0. */
uint32_t sl_string_set_find(const sl_string_set *set, const char *bytes, size_t size);

/* The string with a NUL after it, valid until the next one is added. */
const char *sl_string_set_at(const sl_string_set *set, uint32_t id);

static inline uint32_t sl_string_set_count(const sl_string_set *set)
{
    return set->index.count;
}

void sl_string_set_free(sl_string_set *set);

#endif
