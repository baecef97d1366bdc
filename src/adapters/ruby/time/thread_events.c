#include "adapters/ruby/time/thread_events.h"

#include <errno.h>

#include "adapters/ruby/core/gvl_hook.h"
#include "adapters/ruby/core/hooks.h"
#include "adapters/ruby/core/session.h"
#include "adapters/ruby/time/sampler.h"
#include "adapters/ruby/time/ticks.h"
#include "adapters/ruby/vm/ractors.h"
#include "base/os.h"

static void note_end(VALUE thread)
{
    sl_tracked_thread *tracked = sl_thread_samples_find(thread);
    if (!tracked)
        return;
    sl_ticks_detach(tracked);
    sl_thread_samples_end(tracked);
}

/* Before 3.3 a thread that is killed or raises has no end event. A tick finds that it has ended. */
static void on_thread(SL_UNUSED sl_subscriber *self, rb_event_flag_t kind,
                      SL_UNUSED rb_trace_arg_t *event)
{
    if (sl_session_enter()) {
        sl_sampler_resolve();
        if (sl_thread_samples_lock()) {
            if (kind == RUBY_EVENT_THREAD_BEGIN)
                sl_sampler_add_thread(rb_thread_current(), sl_os_thread_id());
            else
                note_end(rb_thread_current());
            sl_thread_samples_unlock();
        }
        sl_session_leave();
    }
}

static sl_subscriber subscriber = {.on_event = on_thread};

#if RUBY_API_VERSION_CODE >= 30200

static bool is_calling(VALUE thread)
{
    return ruby_native_thread_p() && thread == rb_thread_current();
}

/* It also waits for a tick, which may be reading a stack that the thread is about to free. */
static bool can_read_own_stack(VALUE thread)
{
    if (!sl_thread_samples_lock())
        return false;
    const sl_tracked_thread *tracked = sl_thread_samples_find(thread);
    bool is_running = tracked && sl_vm_thread_holds_gvl(tracked->structure) &&
                      sl_vm_thread_context(tracked->structure);
    sl_thread_samples_unlock();
    return is_running && is_calling(thread) && !ruby_stack_check();
}

/* If all threads then sleep, no job runs, and a process that is killed would not say where. */
static void note_suspension(VALUE thread)
{
    if (!can_read_own_stack(thread) || !sl_session_enter())
        return;
    if (sl_thread_samples_lock()) {
        sl_tracked_thread *tracked = sl_thread_samples_find(thread);
        if (tracked)
            sl_sampler_save_stack(tracked);
        sl_thread_samples_unlock();
    }
    sl_session_leave();
}

static void note_gvl_request(VALUE thread, bool is_granted)
{
    if (!sl_thread_samples_lock())
        return;
    sl_tracked_thread *tracked = sl_thread_samples_find(thread);
    if (tracked)
        tracked->is_ready = !is_granted;
    if (tracked && is_granted) {
        tracked->has_moved = true;
        tracked->has_stack = tracked->is_releasing = false;
        sl_ticks_attach(tracked, sl_os_thread_id());
    }
    sl_thread_samples_unlock();
}

/* Its first thread is announced by the one that makes it, before it runs. */
static void watch_for_ractor(VALUE thread)
{
    if (sl_vm_thread_is_in_main_ractor(thread) || !sl_session_enter())
        return;
    sl_sampler_resolve();
    sl_sampler_stop_early(SL_RACTOR_SAMPLING);
    sl_session_leave();
}

static VALUE subject_of(rb_event_flag_t kind, const rb_internal_thread_event_data_t *data)
{
#if RUBY_API_VERSION_CODE >= 30300
    (void)kind;
    return data->thread;
#else
    (void)data;
    bool is_own = kind != RUBY_INTERNAL_THREAD_EVENT_STARTED && ruby_native_thread_p();
    return is_own ? rb_thread_current() : 0;
#endif
}

static void gvl_hook(rb_event_flag_t kind, const rb_internal_thread_event_data_t *data,
                     SL_UNUSED void *unused)
{
    VALUE thread = sl_thread_samples_is_open() ? subject_of(kind, data) : 0;
    if (!thread)
        return;
    int saved_errno = errno;
    if (kind == RUBY_INTERNAL_THREAD_EVENT_STARTED)
        watch_for_ractor(thread);
    else if (kind == RUBY_INTERNAL_THREAD_EVENT_SUSPENDED)
        note_suspension(thread);
    else if (kind == RUBY_INTERNAL_THREAD_EVENT_EXITED)
        sl_thread_samples_wait_for_tick();
    else
        note_gvl_request(thread, kind == RUBY_INTERNAL_THREAD_EVENT_RESUMED);
    errno = saved_errno;
}

static void switch_gvl_hook(bool is_wanted)
{
    static sl_gvl_hook hook = {.run = gvl_hook, .events = RUBY_INTERNAL_THREAD_EVENT_MASK};
    sl_gvl_hook_switch(&hook, is_wanted);
}

#else

static void switch_gvl_hook(SL_UNUSED bool is_wanted)
{
}

#endif

void sl_thread_events_attach(void)
{
    if (sl_session.settings.time == SL_TIME_OFF)
        return;
    sl_hooks_subscribe(&subscriber, SL_THREAD_EVENTS);
    switch_gvl_hook(true);
}

void sl_thread_events_detach(void)
{
    sl_hooks_unsubscribe(&subscriber);
    switch_gvl_hook(false);
}
