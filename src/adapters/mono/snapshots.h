/* Takes a snapshot in a major collection of its own. */
#ifndef SL_ADAPTERS_MONO_SNAPSHOTS_H
#define SL_ADAPTERS_MONO_SNAPSHOTS_H

#include "adapters/mono/session.h"

/* On a thread that Mono has attached, one at a time. Says why if it returns false. */
bool sl_mono_snapshots_take(sl_recorder *recorder);

/* What a collection tells it, under the GC's lock. They do nothing in any other collection. */
void sl_mono_snapshots_note_start(void);
void sl_mono_snapshots_note_roots(uint64_t count, const uint8_t *const *slots,
                                  MonoObject *const *roots);
void sl_mono_snapshots_note_whole_marking(void); /* as the pause ends */
void sl_mono_snapshots_note_survivors(void);     /* once the recorder knows the survivors */

#endif
