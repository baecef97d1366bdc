/* Storage for tracked objects: chunks, a pool that recycles them, and lists built from them.
 * Chunks come straight from the kernel, so a heap of any size is tracked with no copying and
 * without disturbing the program's malloc heap. Not thread-safe, except as `sl_chunk` says. */
#ifndef SL_RECORDER_TRACKED_H
#define SL_RECORDER_TRACKED_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/vector.h"
#include "format/format.h"

typedef struct {
    uintptr_t object;
    union {
        struct {
            uint64_t bytes : 39;    /* as last reported */
            uint64_t uncovered : 9; /* see covered_bytes.h */
            uint16_t epoch;         /* see epochs.h; 0 until its first checkpoint or collection */
        };
        uint64_t bytes_and_epoch; /* so that a birth sets both with one store */
    };
    uint32_t origin : 29;
    uint32_t was_ever_sized : 1;
    uint32_t is_holder : 1; /* its buffer is another origin's, so its size is never asked */
    uint32_t is_buffer : 1; /* it stands for the buffer that `object` holds, and counts no object */
    /* The number of the first collection that it met. Until then, the size of the buffer that its
     * thread had to take for it, or 0. */
    uint32_t born : 30;
    uint32_t is_measured : 1; /* since it first survived */
    uint32_t has_doubtful_class : 1;
} sl_tracked;

/* No object has half a terabyte. */
#define SL_BYTES_MASK ((UINT64_C(1) << 39) - 1)

enum {
    SL_ORIGIN_MASK = (1 << 29) - 1,
    SL_BORN_MASK = SL_COLLECTION_NUMBER_MASK,
    /* One short of a power of two, so that a chunk with its header fills whole pages. */
    SL_CHUNK_CAPACITY = 4095,
    SL_PREFETCH_DISTANCE = 24,
};

/* For a loop whose callback reads each object, which has long left the processor's cache. */
static inline void sl_tracked_prefetch(const sl_tracked *entries, uint32_t current, uint32_t count)
{
    if (current + SL_PREFETCH_DISTANCE < count)
        __builtin_prefetch((const void *)entries[current + SL_PREFETCH_DISTANCE].object);
}

/* In a lane, `count` and `next` publish entries from the allocating thread to the collector. */
typedef struct sl_chunk {
    struct sl_chunk *_Atomic next;
    _Atomic uint32_t count;
    sl_tracked entries[SL_CHUNK_CAPACITY];
} sl_chunk;

typedef struct {
    sl_chunk *first;
    unsigned count;
    size_t mapped; /* in the pool or in use */
} sl_chunk_pool;

/* Returns an empty chunk, or NULL when memory runs out. */
sl_chunk *sl_chunk_take(sl_chunk_pool *pool);
void sl_chunk_give_back(sl_chunk_pool *pool, sl_chunk *chunk);
void sl_chunk_pool_free(sl_chunk_pool *pool);

typedef struct {
    sl_vector chunks;
    size_t count;
} sl_tracked_list;

#define SL_TRACKED_LIST_EMPTY ((sl_tracked_list){.chunks = SL_VECTOR_OF(sl_chunk *)})

/* Returns the copy, which stays in its place as the list grows, or NULL when memory runs out. */
sl_tracked *sl_tracked_list_push(sl_tracked_list *list, sl_chunk_pool *pool,
                                 const sl_tracked *entry);
void sl_tracked_list_shorten(sl_tracked_list *list, sl_chunk_pool *pool, size_t count);
void sl_tracked_list_free(sl_tracked_list *list, sl_chunk_pool *pool);

static inline sl_tracked *sl_tracked_list_at(const sl_tracked_list *list, size_t index)
{
    sl_chunk *const *chunks = list->chunks.items;
    return &chunks[index / SL_CHUNK_CAPACITY]->entries[index % SL_CHUNK_CAPACITY];
}

/* For a loop over a list whose callback reads each object. */
static inline void sl_tracked_list_prefetch(const sl_tracked_list *list, size_t current)
{
    if (current + SL_PREFETCH_DISTANCE < list->count)
        __builtin_prefetch(
            (const void *)sl_tracked_list_at(list, current + SL_PREFETCH_DISTANCE)->object);
}

#endif
