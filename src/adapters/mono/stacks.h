/* Chooses between the fast unwinder and Mono's walker, and checks the one against the other. For
 * any thread, outside the GC's lock. */
#ifndef SL_ADAPTERS_MONO_STACKS_H
#define SL_ADAPTERS_MONO_STACKS_H

#include "adapters/mono/mutators.h"

/* Takes the choice from the settings, as the recording starts. */
void sl_mono_stacks_start(void);

/* Warns if only Mono's walker can be used. Call it once Mono is up. */
void sl_mono_stacks_warn_if_slow(void);

/* Unwinds the calling thread's stack into its unwinder, inside a callback. It is a safepoint. */
void sl_mono_stacks_capture(sl_mutator *own);

/* Returns whether copied stacks, and those of other threads, can be unwound. */
bool sl_mono_stacks_are_readable(void);

#endif
