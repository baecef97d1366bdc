#include "base/vector.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static bool reserve(sl_vector *vector, size_t extra)
{
    if (vector->items && extra <= vector->capacity - vector->count)
        return true;
    if (extra > SIZE_MAX / 4 / vector->item_size - vector->count)
        return false;
    size_t capacity = vector->capacity ? vector->capacity : 16;
    while (capacity < vector->count + extra)
        capacity *= 2;
    void *items = realloc(vector->items, capacity * vector->item_size);
    if (!items)
        return false;
    vector->items = items;
    vector->capacity = capacity;
    return true;
}

void *sl_vector_extend(sl_vector *vector, size_t count)
{
    if (!reserve(vector, count))
        return NULL;
    void *first = sl_vector_at(vector, vector->count);
    vector->count += count;
    return memset(first, 0, count * vector->item_size);
}

void *sl_vector_push(sl_vector *vector, const void *item)
{
    if (!reserve(vector, 1))
        return NULL;
    return memcpy(sl_vector_at(vector, vector->count++), item, vector->item_size);
}

void sl_vector_sort(sl_vector *vector, int (*compare)(const void *, const void *))
{
    if (vector->count > 1)
        qsort(vector->items, vector->count, vector->item_size, compare);
}

void sl_vector_free(sl_vector *vector)
{
    free(vector->items);
    *vector = (sl_vector){.item_size = vector->item_size};
}
