/* Reads the samples of malloc's blocks, and works out what each stands for and whose it is. */
#ifndef SL_READER_NATIVE_BLOCKS_H
#define SL_READER_NATIVE_BLOCKS_H

#include "reader/fields.h"
#include "reader/recording.h"

void sl_native_blocks_read_start(sl_recording *recording, sl_fields *record);
void sl_native_blocks_read_rows(sl_recording *recording, sl_fields *record);

/* Call it once all records are read, and before times are shifted. */
void sl_native_blocks_finish(sl_recording *recording);

#endif
