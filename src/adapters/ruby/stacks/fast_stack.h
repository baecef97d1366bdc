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

/* Returns a fiber's stack if all of its steps are cached, and otherwise 0. It leaves errno alone.
 */
sl_stack_id sl_fast_stack_look_up(const sl_vm_context *context);

/* Has all stacks through the top frame, which is a loader's, say what it loads. Returns the stack
 * of these frames, or 0 if it can't. */
sl_stack_id sl_fast_stack_begin_load(sl_vm_stack frames, sl_text name);

/* Returns what stands in for a frame's callers if it is such a loader, and else `callers`. */
sl_stack_id sl_fast_stack_callers_of(const sl_vm_control_frame *frame, sl_stack_id callers);

/* Forgets the frames and the steps of code that died, at the end of marking. */
void sl_fast_stack_sweep(bool full);

/* Empties the cache, after code has moved. */
void sl_fast_stack_forget_steps(void);

#endif
