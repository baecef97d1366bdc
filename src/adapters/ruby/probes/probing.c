#include "adapters/ruby/probes/probing.h"

#include "adapters/common/poller.h"
#include "adapters/ruby/core/hooks.h"
#include "adapters/ruby/core/jobs.h"
#include "adapters/ruby/probes/events.h"
#include "adapters/ruby/vm/ractors.h"
#include "adapters/ruby/vm/threads.h"
#include "base/message.h"

enum {
    THREAD_PROBES = SL_PROBE_THREAD_START | SL_PROBE_THREAD_STOP,
    GC_PROBES = SL_PROBE_GC_BEGIN | SL_PROBE_GC_MARK_END | SL_PROBE_GC_END,
    PAUSE_PROBES = SL_PROBE_PAUSE_BEGIN | SL_PROBE_PAUSE_END,
    ALL_PROBES = SL_PROBE_OBJECT_ALLOCATE | PAUSE_PROBES | GC_PROBES | THREAD_PROBES,
};

static sl_subscriber subscriber = {.name = "the probes' tracer", .on_event = sl_probe_events_fire};
static bool can_request_job;
static bool is_on;
static bool is_kept;
static atomic_uint followed;

static void follow(unsigned probes)
{
    if (probes == followed)
        return;
    followed = probes;
    sl_hooks_unsubscribe(&subscriber);
    if (!probes)
        return;
    sl_probe_events_join();
    sl_hooks_subscribe(&subscriber, (probes & SL_PROBE_OBJECT_ALLOCATE ? SL_OBJECT_EVENT : 0) |
                                        (probes & GC_PROBES ? SL_PHASE_EVENTS : 0) |
                                        (probes & PAUSE_PROBES ? SL_PAUSE_EVENTS : 0) |
                                        (probes & THREAD_PROBES ? SL_THREAD_EVENTS : 0));
}

/* On the poller's thread. It asks again until the job has run in the main Ractor. */
static void look_for_tracers(void)
{
    if (sl_probes_traced(ALL_PROBES) == followed)
        return;
    sl_job_request_natively(SL_JOB_PROBES);
    sl_vm_interrupt_running();
}

static void catch_up(void)
{
    if (!is_on || !sl_ractors_in_main())
        return;
    follow(sl_probes_traced(ALL_PROBES));
    if (can_request_job)
        sl_poller_start(SL_POLL_TRACERS, look_for_tracers);
}

/* A job starts the child's poller, so that one that is about to exec gets none. */
void sl_probing_after_fork(void)
{
    if (is_on)
        sl_job_request(SL_JOB_PROBES);
}

void sl_probing_attach(void)
{
    is_on = sl_probes_are_built();
    if (!is_on)
        return;
    sl_job_define(SL_JOB_PROBES, catch_up);
    sl_probe_events_prepare();
    can_request_job = sl_jobs_allow_native_threads();
    catch_up();
}

void sl_probing_keep(void)
{
    is_kept = true;
    sl_probing_attach();
    if (is_on && !can_request_job)
        sl_say("this Ruby's threads failed a self-test, so a tracer that attaches later gets no "
               "events");
}

void sl_probing_stop(void)
{
    is_on = false;
    sl_poller_stop(SL_POLL_TRACERS);
    follow(0);
}

void sl_probing_detach(void)
{
    if (!is_kept)
        sl_probing_stop();
}
