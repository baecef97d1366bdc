/* The process's resident memory over time. Its functions need the recorder's lock. */
#ifndef SL_RECORDER_RESIDENT_MEMORY_H
#define SL_RECORDER_RESIDENT_MEMORY_H

#include "recorder/state.h"

/* Takes a reading, and writes it if memory has changed noticeably. */
void sl_resident_memory_poll(sl_recorder *recorder);

/* Takes a reading and writes it, as at the start and the end of a file. */
void sl_resident_memory_write(sl_recorder *recorder);

/* The memory of the recorder and the adapter. */
uint64_t sl_resident_memory_own_bytes(const sl_recorder *recorder);

#endif
