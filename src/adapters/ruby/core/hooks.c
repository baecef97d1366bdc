#include "adapters/ruby/core/hooks.h"

typedef struct {
    sl_hook *hook;
    rb_event_flag_t events;
    VALUE data;
} hook_entry;

uintptr_t sl_roomy_stack_address;

static rb_event_hook_func_t as_declared(sl_hook *hook)
{
    return (rb_event_hook_func_t)(void (*)(void))hook;
}

/* On 4.0 all Ractors share one list of these hooks. Ruby changes it with no lock, and so frees an
 * entry that another Ractor is running, or frees it twice. */
static VALUE with_ractors_stopped(VALUE (*change)(void *), hook_entry *entry)
{
#if RUBY_API_VERSION_CODE >= 40000
    VALUE rb_vm_lock_with_barrier(VALUE(*function)(void *), void *argument);
    return rb_vm_lock_with_barrier(change, entry);
#else
    return change(entry);
#endif
}

/* Raw hooks are cheaper than a TracePoint, and stay apart from the program's own. */
static VALUE add(void *context)
{
    const hook_entry *entry = context;
    rb_add_event_hook2(as_declared(entry->hook), entry->events, entry->data,
                       RUBY_EVENT_HOOK_FLAG_SAFE | RUBY_EVENT_HOOK_FLAG_RAW_ARG);
    return Qnil;
}

static VALUE take_off(void *context)
{
    const hook_entry *entry = context;
    return rb_remove_event_hook_with_data(as_declared(entry->hook), entry->data) > 0 ? Qtrue
                                                                                     : Qfalse;
}

void sl_hook_add(sl_hook *hook, rb_event_flag_t events, VALUE data)
{
    with_ractors_stopped(add, &(hook_entry){hook, events, data});
}

bool sl_hook_remove(sl_hook *hook, VALUE data)
{
    return RTEST(with_ractors_stopped(take_off, &(hook_entry){.hook = hook, .data = data}));
}

void sl_postpone(void (*job)(void *))
{
#if RUBY_API_VERSION_CODE >= 30300
    /* Registering the same function again only finds its handle. */
    rb_postponed_job_handle_t handle = rb_postponed_job_preregister(0, job, NULL);
    if (handle != POSTPONED_JOB_HANDLE_INVALID)
        rb_postponed_job_trigger(handle);
#else
    rb_postponed_job_register_one(0, job, NULL);
#endif
}
