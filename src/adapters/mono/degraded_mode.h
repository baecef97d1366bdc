/* Finds the spells of degraded mode. A thread also gets the odd old object when others refill the
 * nursery before it, so only a sustained run counts. For any thread, while the world runs. */
#ifndef SL_ADAPTERS_MONO_DEGRADED_MODE_H
#define SL_ADAPTERS_MONO_DEGRADED_MODE_H

#include "adapters/mono/session.h"

/* Sets the name of the allocation path that the recording files these objects under. */
void sl_degraded_mode_start(sl_name_id path);

/* Counts one degraded object. */
void sl_degraded_mode_count(size_t size);

/* Writes the current spell, and ends it if there was no sustained run since the last call. Call
 * it after each collection and at the end. */
void sl_degraded_mode_flush(void);

#endif
