/* Keeps a buffer's bytes with the origin of its first owner once they have moved to a holder. The
 * owner's entry is split in two, and the new one follows the holder. A split changes no total, so
 * it writes nothing: both halves are then sized and judged like any other entry. Calls need the
 * recorder's lock. */
#ifndef SL_RECORDER_SHARED_BUFFERS_H
#define SL_RECORDER_SHARED_BUFFERS_H

#include "recorder/state.h"

/* Looks for the holder of the bytes that a survivor has lost; it now has `bytes`. If there is one,
 * they move from `owner` to the new entry `buffer`, which the caller must keep or count as dead. */
bool sl_buffers_find_lost(sl_recorder *recorder, sl_tracked *owner, uint64_t bytes,
                          sl_tracked *buffer);

#endif
