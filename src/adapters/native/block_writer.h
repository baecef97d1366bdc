/* Gives the recorder the changes to sampled blocks, with their libraries, frames and names. Call
 * these with neither the sampler's lock nor the recorder's. */
#ifndef SL_NATIVE_BLOCK_WRITER_H
#define SL_NATIVE_BLOCK_WRITER_H

#include "adapters/native/runtime.h"

void sl_block_writer_open(sl_recorder *recorder, const sl_malloc_runtime *runtime);

/* Writes what has changed. It does nothing while the writer is closed. */
void sl_block_writer_flush(void);

void sl_block_writer_close(void);

/* Closes it in a forked child, where a thread that is gone may have been writing. */
void sl_block_writer_after_fork(void);

#endif
