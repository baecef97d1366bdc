/* What every hook on Ruby's internal events needs. */
#ifndef SL_RUBY_CORE_HOOKS_H
#define SL_RUBY_CORE_HOOKS_H

#include <stdbool.h>
#include <stdint.h>

#include "adapters/ruby/vm/ruby_api.h"

typedef void sl_hook(VALUE data, rb_trace_arg_t *event);

/* These two can take the VM's lock, so not within the session. */
void sl_hook_add(sl_hook *hook, rb_event_flag_t events, VALUE data);

/* Returns whether it was there. Afterwards no other Ractor runs it. A hook removes itself only to
 * avert a crash or a hang: on 4.0 that deadlocks if another Ractor is just starting a GC. */
bool sl_hook_remove(sl_hook *hook, VALUE data);

/* Has Ruby run a job at the next safe point. For a Ruby thread, also inside a hook or after fork.
 */
void sl_postpone(void (*job)(void *));

extern uintptr_t sl_roomy_stack_address;

/* Ruby raises a machine stack overflow from its SIGSEGV handler. If that lands inside any hook, the
 * VM keeps its lock and the process hangs. So an allocation hook must come off before then. */
static inline bool sl_machine_stack_is_nearly_full(void)
{
    /* Ruby's check leaves 16 kB of room, so its answer holds for a page to either side. */
    const uintptr_t leeway = 4096;
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    if (here - sl_roomy_stack_address + leeway < 2 * leeway)
        return false;
    if (ruby_stack_check())
        return true;
    sl_roomy_stack_address = here;
    return false;
}

#endif
