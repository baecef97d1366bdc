/* Keeps a copy of the records that a later piece must repeat, and that no table could give again.
 */
#include <errno.h>
#include <string.h>

#include "base/block.h"
#include "base/hash.h"
#include "base/varint.h"
#include "recorder/state.h"

typedef struct {
    uint64_t tag;
    uint64_t subject;
} keepsake_key;

typedef struct {
    keepsake_key key;
    uint8_t *payload;
    uint32_t size;
    bool is_retired;
    bool is_needed; /* for one more piece, though it is retired */
} keepsake;

sl_table sl_keepsakes_new(void)
{
    return SL_TABLE_OF(keepsake, keepsake_key);
}

static keepsake *find(const sl_table *keepsakes, sl_tag tag, uint64_t subject)
{
    uint32_t id = sl_table_find(keepsakes, &(keepsake_key){tag, subject});
    return id ? sl_table_entry(keepsakes, id) : NULL;
}

static void drop(sl_table *keepsakes, uint32_t id)
{
    sl_block_free(((keepsake *)sl_table_entry(keepsakes, id))->payload);
    sl_table_remove(keepsakes, id);
}

void sl_keepsakes_free(sl_table *keepsakes)
{
    for (uint32_t id = 1; id <= sl_table_last_id(keepsakes); id++)
        sl_block_free(((keepsake *)sl_table_entry(keepsakes, id))->payload);
    sl_table_free(keepsakes);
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

void sl_keepsakes_note(sl_recorder *recorder, sl_tag tag, const uint8_t *payload, size_t size)
{
    sl_table *keepsakes = &recorder->pieces.keepsakes;
    if (tag == SL_TAG_THREAD_END) {
        uint32_t id = sl_table_find(keepsakes,
                                    &(keepsake_key){SL_TAG_THREAD, subject_of(tag, payload, size)});
        if (id)
            drop(keepsakes, id);
    }
    if (tag != SL_TAG_PROCESS && tag != SL_TAG_PROPERTY && tag != SL_TAG_WARNING &&
        tag != SL_TAG_NAME && tag != SL_TAG_SAMPLING && tag != SL_TAG_THREAD)
        return;
    uint32_t id = sl_table_intern(keepsakes, &(keepsake_key){tag, subject_of(tag, payload, size)});
    keepsake *kept = id ? sl_table_entry(keepsakes, id) : NULL;
    uint8_t *copy = kept ? sl_block_resize(kept->payload, size) : NULL;
    if (!copy) {
        sl_recorder_check(recorder, ENOMEM);
        return;
    }
    kept->payload = memcpy(copy, payload, size);
    kept->size = (uint32_t)size;
}

void sl_keepsakes_retire_name(sl_recorder *recorder, sl_name_id name)
{
    keepsake *kept = find(&recorder->pieces.keepsakes, SL_TAG_NAME, name);
    /* A dead thread's last samples may be yet to come. */
    if (kept)
        kept->is_retired = kept->is_needed = true;
}

void sl_keepsakes_drop_unused_names(sl_recorder *recorder)
{
    sl_table *keepsakes = &recorder->pieces.keepsakes;
    for (sl_origin_id id = 1; id <= sl_table_last_id(&recorder->origins.table); id++) {
        const sl_origin *origin = &sl_origin_at(recorder, id)->key.origin;
        const sl_name_id names[] = {origin->class_name, origin->thread, origin->path};
        for (size_t i = 0; i < SL_COUNT_OF(names); i++) {
            keepsake *kept = find(keepsakes, SL_TAG_NAME, names[i]);
            if (kept)
                kept->is_needed = true;
        }
    }
    for (uint32_t id = 1; id <= sl_table_last_id(keepsakes); id++) {
        keepsake *kept = sl_table_entry(keepsakes, id);
        if (kept->is_retired && !kept->is_needed)
            drop(keepsakes, id);
        else
            kept->is_needed = false;
    }
}

void sl_keepsakes_repeat(sl_recorder *recorder, sl_tag tag)
{
    const sl_table *keepsakes = &recorder->pieces.keepsakes;
    for (uint32_t id = 1; id <= sl_table_last_id(keepsakes); id++) {
        const keepsake *kept = sl_table_entry(keepsakes, id);
        if (kept->key.tag == tag && !sl_recorder_has_failed(recorder))
            sl_recorder_check(recorder,
                              sl_sink_write(&recorder->sink, tag, kept->payload, kept->size));
    }
}
