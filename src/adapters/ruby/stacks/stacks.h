/* Chooses between the fast and the public stack capture, and checks the one against the other.
 * For use inside a hook, within the session. */
#ifndef SL_RUBY_STACKS_STACKS_H
#define SL_RUBY_STACKS_STACKS_H

#include "adapters/ruby/vm/layout.h"
#include "config/settings.h"

/* Runs the self-test of methods. Call it from a C method, outside any hook. */
void sl_stacks_prepare(void);

/* Whether control frames and their methods may be read: the self-test of methods has passed, and
 * the public capture was neither asked for nor fallen back on. */
bool sl_stacks_trust_frames(void);

/* Starts to capture in this mode. Returns false when memory runs out. */
bool sl_stacks_start(sl_stack_mode mode);
void sl_stacks_stop(void);

/* Return the running stack: in the allocation hook, and in a hook of the GC. */
sl_stack_id sl_stacks_capture(rb_trace_arg_t *event);
sl_stack_id sl_stacks_capture_in_gc(rb_trace_arg_t *event);

/* Returns the running stack in the allocation hook if it is cached and no self-test is due, and
 * otherwise 0. It leaves errno alone. */
sl_stack_id sl_stacks_look_up(const rb_trace_arg_t *event);

/* Runs the self-test if it has never passed, since a malloc is no place for that. Call it from a C
 * method or a job. */
void sl_stacks_check_for_malloc(const sl_vm_context *own);

/* Returns a fiber's stack while it is in a malloc, or in C code without the GVL. The caller has the
 * GVL. Where only the public capture may be used, any but the running fiber gets 0. */
sl_stack_id sl_stacks_capture_in_malloc(const sl_vm_context *context, bool is_running);

/* Returns what tells the event's fiber from all others, or NULL where the layout is not trusted. */
const void *sl_stacks_fiber_of(const rb_trace_arg_t *event);

/* Whether control frames may be read outside a hook. Now and then it runs the self-test on the
 * calling thread's stack. */
bool sl_stacks_are_readable(const sl_vm_context *own);

/* Forgets the code that died, at the end of marking. */
void sl_stacks_sweep(bool full);

/* Replaces each piece of code that is held weakly with what `visit` returns for it. */
void sl_stacks_visit(sl_visitor *visit);

#endif
