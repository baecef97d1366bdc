/* Tells degraded mode from the odd old object that a thread gets when others have refilled the
 * nursery before it. Only a sustained run is a spell. */
#ifndef SL_ADAPTERS_MONO_DEGRADED_MODE_H
#define SL_ADAPTERS_MONO_DEGRADED_MODE_H

#include "adapters/mono/session.h"

void sl_degraded_mode_start(sl_name_id path);

/* For each degraded object, from any thread. */
void sl_degraded_mode_count(size_t size);

/* After each collection and at the end. A spell is over once the time between two had no such run.
 */
void sl_degraded_mode_flush(void);

#endif
