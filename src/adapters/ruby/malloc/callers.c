#include "adapters/ruby/malloc/callers.h"

#include "adapters/native/malloc_sampler.h"
#include "adapters/ruby/core/jobs.h"
#include "adapters/ruby/core/session.h"
#include "adapters/ruby/stacks/labels.h"
#include "adapters/ruby/stacks/stacks.h"
#include "adapters/ruby/stacks/threads.h"
#include "adapters/ruby/vm/ractors.h"
#include "adapters/ruby/vm/threads.h"

static sl_malloc_caller caller_of(VALUE thread, sl_name_id name)
{
    const sl_vm_context *context = sl_vm_thread_context(sl_vm_thread_of(thread));
    sl_stack_id stack =
        context ? sl_stacks_capture_in_malloc(context, thread == rb_thread_current()) : 0;
    return (sl_malloc_caller){sl_labels_put_on(sl_label_of(thread), stack), name, 0, true};
}

/* Naming code takes the VM's lock once there are Ractors, and the malloc may be under any lock. */
sl_malloc_caller sl_callers_locate(void)
{
    if (!sl_ractors_surely_alone())
        return (sl_malloc_caller){0};
    sl_vm_gvl_state state = sl_vm_own_gvl_state();
    if (state == SL_VM_GVL_FOREIGN)
        return (sl_malloc_caller){0};
    sl_malloc_caller caller = {.waiter = rb_thread_current()};
    if (state == SL_VM_GVL_RELEASED || rb_during_gc() || ruby_stack_check() || !sl_session_enter())
        return caller;
    sl_named_thread own = sl_threads_current(NULL);
    caller = caller_of(own.object, own.name);
    sl_session_leave();
    return caller;
}

void sl_callers_request_stack(void)
{
    sl_job_request_natively(SL_JOB_MALLOC);
    sl_vm_interrupt_own();
}

bool sl_callers_is_collecting(void)
{
    return sl_vm_own_gvl_state() == SL_VM_GVL_HELD && rb_during_gc();
}

static VALUE wanted;
static bool is_alive;

static void compare(VALUE thread, SL_UNUSED uint32_t native_id)
{
    is_alive |= thread == wanted;
}

/* No other thread's stack can change while this one holds the GVL. A thread without it may sample
 * again at once, so the rounds are limited; its request for the next job stands. */
void sl_callers_resolve(void)
{
    static const int rounds_max = 256;
    for (int round = 0; round < rounds_max && (wanted = sl_malloc_next_waiter()); round++) {
        is_alive = false;
        if (sl_ractors_surely_alone())
            sl_vm_threads_each(compare);
        sl_malloc_caller caller =
            is_alive ? caller_of(wanted, sl_threads_name(wanted)) : (sl_malloc_caller){0};
        sl_malloc_place(wanted, caller.stack, caller.thread);
    }
}
