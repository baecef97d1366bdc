/* Vectors, tables and string sets as the command uses them: running out of memory ends it. */
#ifndef SL_UTIL_CONTAINERS_H
#define SL_UTIL_CONTAINERS_H

#include <string.h>

#include "base/string_set.h"
#include "util/alloc.h"

/* Adds a copy of the item, and returns the copy. */
static inline void *sl_append(sl_vector *vector, const void *item)
{
    return sl_need(sl_vector_push(vector, item));
}

/* Adds a string to a vector of them, which takes it over. */
static inline void sl_append_text(sl_vector *texts, char *text)
{
    sl_append(texts, &text);
}

/* Adds copies of one vector's strings to another. */
static inline void sl_append_copies(sl_vector *texts, const sl_vector *more)
{
    SL_FOR_EACH (char *, text, more)
        sl_append_format(texts, "%s", *text);
}

/* Returns the item at an index, after adding zeroed ones if the vector is too short. */
static inline void *sl_reach(sl_vector *vector, size_t index)
{
    if (index >= vector->count)
        sl_need(sl_vector_extend(vector, index + 1 - vector->count));
    return sl_vector_at(vector, index);
}

/* Returns the id of a key's entry, which is added if it is new. */
static inline uint32_t sl_intern(sl_table *table, const void *key)
{
    return sl_need_id(sl_table_intern(table, key));
}

/* Returns a key's entry, which is added if it is new. */
static inline void *sl_entry(sl_table *table, const void *key)
{
    return sl_table_entry(table, sl_intern(table, key));
}

static inline uint32_t sl_intern_text(sl_string_set *texts, const char *text)
{
    return sl_need_id(sl_string_set_intern(texts, text, strlen(text)));
}

/* Interns a string, and frees it. */
static inline uint32_t sl_intern_owned_text(sl_string_set *texts, char *text)
{
    uint32_t id = sl_intern_text(texts, text);
    free(text);
    return id;
}

/* The string of an id, or "" for 0. It is valid until the next one is added. */
static inline const char *sl_text_at(const sl_string_set *texts, uint32_t id)
{
    return id ? sl_string_set_at(texts, id) : "";
}

/* How many of `count` rows are shown with a `--top` that is 0 for all. */
static inline size_t sl_rows_shown(size_t count, size_t top)
{
    return top && top < count ? top : count;
}

/* For qsort: negative if the left comes first. */
static inline int sl_descending(double left, double right)
{
    return (left < right) - (left > right);
}

/* For qsort: puts doubles in rising order. */
static inline int sl_compare_doubles(const void *left, const void *right)
{
    return sl_descending(*(const double *)right, *(const double *)left);
}

#endif
