/* A growable array that owns its items. It uses only base/block.h, so it works inside a GC.
 * Not thread-safe. */
#ifndef SL_BASE_VECTOR_H
#define SL_BASE_VECTOR_H

#include <stddef.h>

typedef struct {
    void *items;
    size_t count;
    size_t capacity;
    size_t item_size;
} sl_vector;

#define SL_VECTOR_OF(type) ((sl_vector){.item_size = sizeof(type)})

/* Loops over pointers to a vector's items. The body must not add to the vector. */
/* NOLINTBEGIN(bugprone-macro-parentheses): these arguments are a type and a name */
#define SL_FOR_EACH(type, item, vector)                                                            \
    for (type *item = (vector)->items;                                                             \
         (item) && (item) < (type *)(vector)->items + (vector)->count; (item)++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Adds `count` zeroed items and returns the first, or NULL when memory runs out.
 * Pointers to earlier items become invalid. */
void *sl_vector_extend(sl_vector *vector, size_t count);

/* Adds a copy of `item` and returns the copy, or NULL when memory runs out. */
void *sl_vector_push(sl_vector *vector, const void *item);

void sl_vector_sort(sl_vector *vector, int (*compare)(const void *, const void *));

/* Leaves the vector empty and usable. */
void sl_vector_free(sl_vector *vector);

static inline void *sl_vector_at(const sl_vector *vector, size_t index)
{
    return (char *)vector->items + index * vector->item_size;
}

#endif
