#include "base/vector.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/block.h"

static bool reserve(sl_vector *vector, size_t extra)
{
    if (vector->items && extra <= vector->capacity - vector->count)
        return true;
    if (extra > SIZE_MAX / 4 / vector->item_size - vector->count)
        return false;
    size_t capacity = vector->capacity ? vector->capacity : 16;
    while (capacity < vector->count + extra)
        capacity *= 2;
    void *items = sl_block_resize(vector->items, capacity * vector->item_size);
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

static void swap(const sl_vector *vector, size_t left, size_t right)
{
    char *one = sl_vector_at(vector, left);
    char *other = sl_vector_at(vector, right);
    for (size_t i = 0; i < vector->item_size; i++) {
        char byte = one[i];
        one[i] = other[i];
        other[i] = byte;
    }
}

static void shell_sort(sl_vector *vector, int (*compare)(const void *, const void *))
{
    for (size_t gap = vector->count; gap > 1;) {
        gap = gap / 3 + 1;
        for (size_t next = gap; next < vector->count; next++) {
            for (size_t at = next;
                 at >= gap && compare(sl_vector_at(vector, at - gap), sl_vector_at(vector, at)) > 0;
                 at -= gap)
                swap(vector, at - gap, at);
        }
    }
}

/* glibc's qsort calls malloc. */
void sl_vector_sort(sl_vector *vector, int (*compare)(const void *, const void *))
{
    if (sl_block_avoids_malloc())
        shell_sort(vector, compare);
    else if (vector->count > 1)
        qsort(vector->items, vector->count, vector->item_size, compare);
}

void sl_vector_free(sl_vector *vector)
{
    sl_block_free(vector->items);
    *vector = (sl_vector){.item_size = vector->item_size};
}
