#include "adapters/ruby/probes/probing.h"

#include <errno.h>
#include <pthread.h>

#include "adapters/common/probe_poller.h"
#include "adapters/ruby/core/hooks.h"
#include "adapters/ruby/core/own_objects.h"
#include "adapters/ruby/core/subscription.h"
#include "adapters/ruby/probes/events.h"
#include "adapters/ruby/vm/ractors.h"
#include "adapters/ruby/vm/threads.h"
#include "base/message.h"

enum {
    THREAD_PROBES = SL_PROBE_THREAD_START | SL_PROBE_THREAD_STOP,
    GC_PROBES = SL_PROBE_GC_BEGIN | SL_PROBE_GC_MARK_END | SL_PROBE_GC_END,
    PAUSE_PROBES = SL_PROBE_PAUSE_BEGIN | SL_PROBE_PAUSE_END,
    PAUSE_EVENTS = RUBY_INTERNAL_EVENT_GC_ENTER | RUBY_INTERNAL_EVENT_GC_EXIT,
    ALL_PROBES = SL_PROBE_OBJECT_ALLOCATE | PAUSE_PROBES | GC_PROBES | THREAD_PROBES,
};

static sl_subscription subscription = {.name = "the probes' tracer",
                                       .listener = sl_probe_events_fire};
static sl_vm_job job;
static bool can_request_job;
static bool is_on;
static bool is_kept;
static atomic_uint followed;

static VALUE subscribe(VALUE probes)
{
    sl_subscription_start(&subscription,
                          (probes & SL_PROBE_OBJECT_ALLOCATE ? RUBY_INTERNAL_EVENT_NEWOBJ : 0) |
                              (probes & GC_PROBES ? SL_PHASE_EVENTS : 0) |
                              (probes & PAUSE_PROBES ? PAUSE_EVENTS : 0));
    return Qnil;
}

static void follow(unsigned probes)
{
    if (probes == followed)
        return;
    followed = probes;
    sl_subscription_stop(&subscription);
    sl_hook_remove(sl_probe_events_thread_hook, Qnil);
    sl_probe_events_join();
    if (probes & ~(unsigned)THREAD_PROBES)
        sl_own_objects_make(subscribe, probes);
    if (probes & THREAD_PROBES)
        sl_hook_add(sl_probe_events_thread_hook, RUBY_EVENT_THREAD_BEGIN | RUBY_EVENT_THREAD_END,
                    Qnil);
}

/* On the lookout's thread. It asks again until the job has run in the main Ractor. */
static void look_for_tracers(void)
{
    if (sl_probes_traced(ALL_PROBES) == followed)
        return;
    sl_vm_job_queue(&job);
    sl_vm_poke_running();
}

static void catch_up(void)
{
    follow(sl_probes_traced(ALL_PROBES));
    if (can_request_job)
        sl_probe_poller_start(look_for_tracers);
}

static void run_job(void *unused)
{
    (void)unused;
    sl_vm_job_rearm(&job);
    int saved_errno = errno;
    if (is_on && sl_ractors_in_main() && !ruby_stack_check())
        catch_up();
    errno = saved_errno;
}

/* A job starts the child's lookout, so that one that is about to exec gets none. */
static void note_fork(void)
{
    if (is_on && ruby_native_thread_p())
        sl_postpone(run_job);
}

void sl_probing_prepare(void)
{
    if (job.run || !sl_probes_are_built())
        return;
    job.run = run_job;
    sl_probe_events_prepare();
    can_request_job = sl_vm_threads_prepare() && sl_vm_job_prepare(&job);
    pthread_atfork(NULL, NULL, note_fork);
}

void sl_probing_start(void)
{
    is_on = sl_probes_are_built();
    if (is_on)
        catch_up();
}

void sl_probing_keep(void)
{
    is_kept = true;
    sl_probing_start();
    if (is_on && !can_request_job)
        sl_say("this Ruby's threads failed a self-test, so a tracer that attaches later gets no "
               "events");
}

void sl_probing_stop(void)
{
    is_on = false;
    sl_probe_poller_stop();
    follow(0);
}

void sl_probing_stop_unless_kept(void)
{
    if (!is_kept)
        sl_probing_stop();
}
