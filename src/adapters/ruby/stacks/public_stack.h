/* Captures the stack through rb_profile_frames: the fallback, and the fast capture's yardstick. */
#ifndef SL_RUBY_STACKS_PUBLIC_STACK_H
#define SL_RUBY_STACKS_PUBLIC_STACK_H

#include "adapters/ruby/vm/ruby_api.h"
#include "slotlight/slotlight.h"

/* The newest frame is first. The arrays last until the next call. */
typedef struct {
    const VALUE *frames;
    const int *lines;
    size_t depth;
} sl_public_stack;

/* Frees the buffers and makes them usable. */
void sl_public_stack_reset(void);

/* Fails the recording, and gives no frames, when memory runs out. `event` may be NULL. */
sl_public_stack sl_public_stack_read(rb_trace_arg_t *event);

sl_stack_id sl_public_stack_capture(rb_trace_arg_t *event);

/* After any marking or compaction. */
void sl_public_stack_forget_last(void);

#endif
