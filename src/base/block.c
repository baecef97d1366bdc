#include "base/block.h"

#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/os.h"

enum {
    /* Every malloc aligns a block to this, if its size is a multiple of it. */
    MALLOC_ALIGNMENT = 16,
};

/* Its bytes are off malloc's alignment, which tells the two kinds of block apart. */
typedef struct {
    uint64_t size;
    char bytes[];
} mapped_block;

static pthread_key_t avoidance_key;
static atomic_bool has_key;
static atomic_size_t bytes_from_malloc;

/* A list of malloc's blocks that wait for a thread which may free them. */
static void *_Atomic unfreed;

static void create_key(void)
{
    has_key = pthread_key_create(&avoidance_key, NULL) == 0;
}

/* A _Thread_local would not do: in a library that is loaded late, its first use calls malloc. */
void sl_block_avoid_malloc(bool is_avoided)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_key);
    if (has_key)
        pthread_setspecific(avoidance_key, is_avoided ? &avoidance_key : NULL);
}

bool sl_block_avoids_malloc(void)
{
    return has_key && pthread_getspecific(avoidance_key);
}

static mapped_block *as_mapped(void *block)
{
    return (uintptr_t)block % MALLOC_ALIGNMENT ? (mapped_block *)block - 1 : NULL;
}

static void *map_block(size_t size)
{
    mapped_block *mapped = sl_os_pages_allocate(sizeof *mapped + size);
    if (!mapped)
        return NULL;
    mapped->size = size;
    return mapped->bytes;
}

static void free_later(void *block)
{
    void *next = unfreed;
    do
        *(void **)block = next;
    while (!atomic_compare_exchange_weak(&unfreed, &next, block));
}

static void free_unfreed(void)
{
    for (void *block = unfreed ? atomic_exchange(&unfreed, NULL) : NULL; block;) {
        void *next = *(void **)block;
        free(block);
        block = next;
    }
}

size_t sl_block_bytes_from_malloc(void)
{
    return bytes_from_malloc;
}

static void *reallocate(void *block, size_t size)
{
    free_unfreed();
    size_t old_size = block ? malloc_usable_size(block) : 0;
    void *resized = realloc(block, size);
    if (resized)
        bytes_from_malloc += malloc_usable_size(resized) - old_size;
    sl_os_note_own_memory(resized, size, false);
    return resized;
}

void sl_block_free(void *block)
{
    mapped_block *mapped = as_mapped(block);
    if (block && !mapped) {
        bytes_from_malloc -= malloc_usable_size(block);
        sl_os_note_own_memory(block, malloc_usable_size(block), false);
    }
    if (mapped)
        sl_os_pages_free(mapped, sizeof *mapped + mapped->size);
    else if (!sl_block_avoids_malloc())
        free(block);
    else if (block)
        free_later(block);
}

void *sl_block_resize(void *block, size_t size)
{
    if (size > PTRDIFF_MAX)
        return NULL;
    size =
        size ? (size + MALLOC_ALIGNMENT - 1) & ~(size_t)(MALLOC_ALIGNMENT - 1) : MALLOC_ALIGNMENT;
    const mapped_block *mapped = as_mapped(block);
    if (!mapped && !sl_block_avoids_malloc())
        return reallocate(block, size);
    void *resized = map_block(size);
    if (resized && block) {
        size_t old_size = mapped ? mapped->size : malloc_usable_size(block);
        memcpy(resized, block, old_size < size ? old_size : size);
        sl_block_free(block);
    }
    return resized;
}
