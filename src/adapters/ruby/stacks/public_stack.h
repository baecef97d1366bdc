/* Captures the stack through rb_profile_frames: the fallback, and the fast capture's check.
 * Use it within the session. */
#ifndef SL_RUBY_STACKS_PUBLIC_STACK_H
#define SL_RUBY_STACKS_PUBLIC_STACK_H

#include "adapters/ruby/vm/ruby_api.h"
#include "slotlight/slotlight.h"

/* A stack as Ruby gives it, newest frame first. The arrays last until the next call. */
typedef struct {
    const VALUE *frames;
    const int *lines;
    size_t depth;
} sl_public_stack;

/* Frees the buffers and makes them usable. */
void sl_public_stack_reset(void);

/* Reads the running stack. `event` may be NULL. When memory runs out, it fails the recording and
 * gives no frames. */
sl_public_stack sl_public_stack_read(rb_trace_arg_t *event);

/* Returns the running stack's id in the recording. */
sl_stack_id sl_public_stack_capture(rb_trace_arg_t *event);

/* Forgets the last capture, whose code may have died or moved. Call it after any marking or
 * compaction. */
void sl_public_stack_forget_last(void);

#endif
