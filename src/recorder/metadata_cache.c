#include "recorder/metadata_cache.h"

#include <errno.h>
#include <string.h>

#include "base/block.h"
#include "base/hash.h"
#include "base/varint.h"

typedef struct {
    uint64_t tag;
    uint64_t subject;
} cache_key;

typedef struct {
    cache_key key;
    uint8_t *payload;
    uint32_t size;
    bool is_retired;
    bool is_needed; /* for one more piece, though it is retired */
} cached_record;

sl_table sl_metadata_cache_new(void)
{
    return SL_TABLE_OF(cached_record, cache_key);
}

static void drop(sl_table *cache, uint32_t id)
{
    sl_block_free(((cached_record *)sl_table_entry(cache, id))->payload);
    sl_table_remove(cache, id);
}

void sl_metadata_cache_free(sl_table *cache)
{
    SL_FOR_EACH (cached_record, kept, &cache->entries)
        sl_block_free(kept->payload);
    sl_table_free(cache);
}

/* A later record of the same subject replaces an earlier one. That is its id, or its key's text. */
static uint64_t subject_of(sl_tag tag, const uint8_t *payload, size_t size)
{
    uint64_t first = 0;
    sl_varint_get(&payload, payload + size, &first);
    if (tag != SL_TAG_PROPERTY && tag != SL_TAG_WARNING)
        return tag == SL_TAG_SAMPLING || tag == SL_TAG_PROCESS ? 0 : first;
    return sl_hash_bytes(payload, first);
}

int sl_metadata_cache_note(sl_table *cache, sl_tag tag, const uint8_t *payload, size_t size)
{
    if (tag == SL_TAG_THREAD_END) {
        uint32_t id =
            sl_table_find(cache, &(cache_key){SL_TAG_THREAD, subject_of(tag, payload, size)});
        if (id)
            drop(cache, id);
    }
    if (tag != SL_TAG_PROCESS && tag != SL_TAG_PROPERTY && tag != SL_TAG_WARNING &&
        tag != SL_TAG_NAME && tag != SL_TAG_SAMPLING && tag != SL_TAG_THREAD)
        return 0;
    cached_record *kept =
        sl_table_intern_entry(cache, &(cache_key){tag, subject_of(tag, payload, size)});
    uint8_t *copy = kept ? sl_block_resize(kept->payload, size) : NULL;
    if (!copy)
        return ENOMEM;
    kept->payload = memcpy(copy, payload, size);
    kept->size = (uint32_t)size;
    return 0;
}

void sl_metadata_cache_retire_name(sl_table *cache, sl_name_id name)
{
    cached_record *kept = sl_table_find_entry(cache, &(cache_key){SL_TAG_NAME, name});
    /* A dead thread's last samples may be yet to come. */
    if (kept)
        kept->is_retired = kept->is_needed = true;
}

void sl_metadata_cache_keep_name(sl_table *cache, sl_name_id name)
{
    cached_record *kept = sl_table_find_entry(cache, &(cache_key){SL_TAG_NAME, name});
    if (kept)
        kept->is_needed = true;
}

void sl_metadata_cache_drop_unused_names(sl_table *cache)
{
    for (uint32_t id = 1; id <= sl_table_last_id(cache); id++) {
        cached_record *kept = sl_table_entry(cache, id);
        if (kept->is_retired && !kept->is_needed)
            drop(cache, id);
        else
            kept->is_needed = false;
    }
}

int sl_metadata_cache_repeat(const sl_table *cache, sl_tag tag, sl_sink *sink)
{
    int error = 0;
    for (uint32_t id = 1; !error && id <= sl_table_last_id(cache); id++) {
        const cached_record *kept = sl_table_entry(cache, id);
        if (kept->key.tag == tag)
            error = sl_sink_write(sink, tag, kept->payload, kept->size);
    }
    return error;
}
