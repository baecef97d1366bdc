/* Takes a snapshot, in a major collection of its own. */
#ifndef SL_ADAPTERS_MONO_SNAPSHOTS_H
#define SL_ADAPTERS_MONO_SNAPSHOTS_H

#include "adapters/mono/session.h"

/* Takes one, or says why not. Call it on a thread that Mono has attached, one at a time. */
bool sl_mono_snapshots_take(sl_recorder *recorder);

/* These pass a collection's roots and events to a snapshot that the calling thread is taking. The
 * recorder must have had each event first. `is_whole` is for a major one that is not concurrent. */
void sl_mono_snapshots_note_roots(uint64_t count, const uint8_t *const *slots,
                                  MonoObject *const *roots);
void sl_mono_snapshots_note_event(MonoProfilerGCEvent event, bool is_whole);

#endif
