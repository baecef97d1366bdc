#include "recorder/tracked.h"

#include "base/os.h"

enum {
    /* 6 MB: enough that a typical GC cycle faults in no new pages. */
    POOL_LIMIT = 64,
};

sl_chunk *sl_chunk_take(sl_chunk_pool *pool)
{
    sl_chunk *chunk = pool->first;
    if (!chunk) {
        chunk = sl_os_pages_allocate(sizeof *chunk);
        pool->mapped += chunk != NULL;
        return chunk;
    }
    pool->first = chunk->next;
    pool->count--;
    chunk->next = NULL;
    chunk->count = 0;
    return chunk;
}

void sl_chunk_give_back(sl_chunk_pool *pool, sl_chunk *chunk)
{
    if (pool->count == POOL_LIMIT) {
        sl_os_pages_free(chunk, sizeof *chunk);
        pool->mapped--;
        return;
    }
    chunk->next = pool->first;
    pool->first = chunk;
    pool->count++;
}

void sl_chunk_pool_free(sl_chunk_pool *pool)
{
    while (pool->first)
        sl_os_pages_free(sl_chunk_take(pool), sizeof(sl_chunk));
}

sl_tracked *sl_tracked_list_push(sl_tracked_list *list, sl_chunk_pool *pool,
                                 const sl_tracked *entry)
{
    if (list->count == list->chunks.count * SL_CHUNK_CAPACITY) {
        sl_chunk *chunk = sl_chunk_take(pool);
        if (!chunk)
            return NULL;
        if (!sl_vector_push(&list->chunks, &chunk)) {
            sl_chunk_give_back(pool, chunk);
            return NULL;
        }
    }
    sl_tracked *copy = sl_tracked_list_at(list, list->count++);
    *copy = *entry;
    return copy;
}

void sl_tracked_list_shorten(sl_tracked_list *list, sl_chunk_pool *pool, size_t count)
{
    sl_chunk **chunks = list->chunks.items;
    list->count = count;
    while (list->chunks.count > (count + SL_CHUNK_CAPACITY - 1) / SL_CHUNK_CAPACITY)
        sl_chunk_give_back(pool, chunks[--list->chunks.count]);
}

void sl_tracked_list_free(sl_tracked_list *list, sl_chunk_pool *pool)
{
    sl_tracked_list_shorten(list, pool, 0);
    sl_vector_free(&list->chunks);
}
