/* Captures the stack from the VM's control frames.
 *
 * No frame's callers can change while it lives, so each frame is marked with their stack's id. A
 * capture costs one look-up in a cache of steps through the stack trie for each frame that is new
 * since the last one, however deep the stack is. */
#ifndef SL_RUBY_STACKS_FAST_STACK_H
#define SL_RUBY_STACKS_FAST_STACK_H

#include "adapters/ruby/vm/layout.h"
#include "slotlight/slotlight.h"

/* Opens the cache of steps. Returns false when memory runs out. */
bool sl_fast_stack_start(void);
void sl_fast_stack_stop(void);

/* Returns the stack of these frames, which the self-test has found plausible. The caller holds the
 * GVL, and is within the session. */
sl_stack_id sl_fast_stack_capture(sl_vm_stack frames);

/* Empties the cache, after code has died or moved. */
void sl_fast_stack_forget_steps(void);

#endif
