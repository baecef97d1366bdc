/* Chooses between our unwinder and Mono's walker, and checks the one against the other. */
#ifndef SL_ADAPTERS_MONO_STACKS_H
#define SL_ADAPTERS_MONO_STACKS_H

#include "adapters/mono/mutators.h"

void sl_mono_stacks_start(void);

/* On the main thread, once Mono is up. */
void sl_mono_stacks_note_runtime(void);

/* Once the runtime is up: says what will be missing. */
void sl_mono_stacks_warn_if_slow(void);

/* Makes the calling thread's stack the last of its unwinder, inside a callback. The thread can be
 * parked in it. */
void sl_mono_stacks_capture(sl_mutator *own);

/* Whether views of other threads, and copies, can be unwound. */
bool sl_mono_stacks_are_readable(void);

#endif
