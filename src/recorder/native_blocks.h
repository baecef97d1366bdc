/* Writes samples of malloc's blocks, and keeps those that are alive for a later piece to repeat.
 * These need the recorder's lock. */
#ifndef SL_RECORDER_NATIVE_BLOCKS_H
#define SL_RECORDER_NATIVE_BLOCKS_H

#include "recorder/state.h"

sl_native_blocks sl_native_blocks_new(void);

/* Writes how blocks are sampled. */
void sl_native_blocks_describe(sl_recorder *recorder);

/* Keeps the names that live blocks use through the next `sl_metadata_cache_drop_unused_names`. */
void sl_native_blocks_keep_names(sl_recorder *recorder);

/* Writes the live blocks again, for a piece's opening. */
void sl_native_blocks_repeat(sl_recorder *recorder);

/* Checks changes and writes them. Returns false, and writes none, if one is not valid. */
bool sl_native_blocks_write(sl_recorder *recorder, const sl_sampled_block *blocks, size_t count);

#endif
