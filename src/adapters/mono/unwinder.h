/* Turns a stack view into a stack of the recording, many times faster than Mono's walker. Each
 * thread that unwinds has an unwinder of its own. Unwinding is a safepoint.
 *
 * Precompiled code has no frame pointers, so it learns each return address's frame size once,
 * from the method's prologue, and crosses native code by Mono's own chain of transitions. An
 * object's origin is cached under a 96-bit hash of its frames, which takes one look-up. If the
 * hash is as good as random, two of two million stacks share one less than once in 10^16 runs. */
#ifndef SL_ADAPTERS_MONO_UNWINDER_H
#define SL_ADAPTERS_MONO_UNWINDER_H

#include "adapters/mono/last_stack.h"

typedef struct sl_unwinder sl_unwinder;

/* Readies an unwinder for a new recording, or given NULL makes one that lasts as long as the
 * process. Returns NULL when memory runs out. */
sl_unwinder *sl_unwinder_renew(sl_unwinder *unwinder);

/* Unwinds a view, using it up, and returns whether the stack is whole. `visited`, unless NULL, gets
 * each frame's sl_site, newest first, and nothing is then taken over from the last stack. */
bool sl_unwinder_run(sl_unwinder *unwinder, sl_stack_view *view, sl_vector *visited);

/* Unwinds a view and returns its stack's id, or 0 if the stack is not whole. */
sl_stack_id sl_unwinder_find(sl_unwinder *unwinder, sl_stack_view view);

/* Returns the newest frame of the last unwinding, even if that is a wrapper. */
sl_method_info sl_unwinder_top(const sl_unwinder *unwinder);

/* Unwinds the calling thread's stack with Mono's own walker. */
void sl_unwinder_ask_mono(sl_unwinder *unwinder);

/* Returns the last stack that was whole. */
sl_last_stack *sl_unwinder_last(sl_unwinder *unwinder);

#endif
