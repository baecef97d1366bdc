/* Keeps a copy of the records that a later piece must repeat, and that no table could give again.
 * Not thread-safe. Functions that return an int return 0 or an errno. */
#ifndef SL_RECORDER_METADATA_CACHE_H
#define SL_RECORDER_METADATA_CACHE_H

#include "base/table.h"
#include "recorder/sink.h"
#include "slotlight/recorder.h"

sl_table sl_metadata_cache_new(void);
void sl_metadata_cache_free(sl_table *cache);

/* Keeps the record if it is of such a kind, in place of an earlier one on its subject. */
int sl_metadata_cache_note(sl_table *cache, sl_tag tag, const uint8_t *payload, size_t size);

/* Lets a name go after the next piece, once nothing keeps it. */
void sl_metadata_cache_retire_name(sl_table *cache, sl_name_id name);

/* Keeps a name through the next `sl_metadata_cache_drop_unused_names`, even if it is retired. */
void sl_metadata_cache_keep_name(sl_table *cache, sl_name_id name);
void sl_metadata_cache_drop_unused_names(sl_table *cache);

/* Writes the kept records of one tag. */
int sl_metadata_cache_repeat(const sl_table *cache, sl_tag tag, sl_sink *sink);

#endif
