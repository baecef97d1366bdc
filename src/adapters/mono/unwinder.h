/* Turns a stack view into a stack of the recording, many times faster than Mono's walker. Each
 * thread that unwinds has an unwinder of its own, and can be parked in it. */
#ifndef SL_ADAPTERS_MONO_UNWINDER_H
#define SL_ADAPTERS_MONO_UNWINDER_H

#include "adapters/mono/last_stack.h"

typedef struct sl_unwinder sl_unwinder;

/* Returns NULL when memory runs out. It lasts as long as the process. */
sl_unwinder *sl_unwinder_new(void);

/* Uses the view up, and returns whether the stack is whole. `visited`, unless it is NULL, gets each
 * frame's sl_site, newest first. Nothing is then taken over from the last stack. */
bool sl_unwinder_run(sl_unwinder *unwinder, sl_stack_view *view, sl_vector *visited);

/* Runs and interns. Returns 0 if the stack is not whole. */
sl_stack_id sl_unwinder_find(sl_unwinder *unwinder, sl_stack_view view);

/* The newest frame of the last run, even if that is a wrapper. */
sl_method_info sl_unwinder_top(const sl_unwinder *unwinder);

/* The calling thread's stack by Mono's own walker. */
void sl_unwinder_ask_mono(sl_unwinder *unwinder);

/* These two are of the last stack that was whole. */
sl_fingerprint sl_unwinder_fingerprint(const sl_unwinder *unwinder);
sl_stack_id sl_unwinder_intern(sl_unwinder *unwinder);

#endif
