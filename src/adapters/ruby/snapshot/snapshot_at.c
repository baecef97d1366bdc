#include "adapters/ruby/snapshot/snapshot_at.h"

#include "adapters/common/threshold.h"
#include "adapters/ruby/core/jobs.h"
#include "adapters/ruby/core/session.h"
#include "adapters/ruby/gc/collections.h"
#include "adapters/ruby/objects/shared_buffers.h"
#include "adapters/ruby/snapshot/snapshots.h"
#include "adapters/ruby/vm/own_objects.h"
#include "adapters/ruby/vm/ractors.h"
#include "adapters/ruby/vm/threads.h"
#include "adapters/ruby/vm/wakeup.h"

enum {
    /* The main thread is woken if no thread has come by the second request, and then seldom. */
    REQUESTS_PER_WAKING = 25,
};

static bool knows_threads;

static void request(unsigned repeats)
{
    sl_job_request_natively(SL_JOB_THRESHOLD);
    sl_vm_interrupt_running();
    if (repeats % REQUESTS_PER_WAKING == 1)
        sl_vm_wake_main();
}

static VALUE collect_and_write(SL_UNUSED VALUE unused)
{
    VALUE prepared = sl_snapshots_prepare();
    if (NIL_P(prepared))
        return Qfalse;
    sl_collections_run_full(false);
    if (!sl_session_enter())
        return Qfalse;
    sl_thread_state activity = sl_gvl_activity_switch(SL_STATE_PROFILER);
    sl_shared_buffers_catch_up(true);
    sl_session_leave();
    bool is_taken = sl_snapshots_take_with_frames(sl_session.recorder, prepared,
                                                  sl_session.settings.snapshot_strings);
    sl_gvl_activity_switch(activity);
    return is_taken ? Qtrue : Qfalse;
}

/* Ruby puts $! back after a job. */
static const char *take(void)
{
    if (sl_ractors_others_running())
        return "other Ractors were running";
    int has_raised = 0;
    VALUE is_taken = rb_protect(collect_and_write, Qnil, &has_raised);
    return !has_raised && RTEST(is_taken) ? NULL : "it could not be written";
}

/* If this is no place for it, the poller's thread asks again. */
static void run_job(void)
{
    if (!sl_ractors_in_main() || sl_session.is_busy || sl_own_allocations_thread ||
        !sl_session_is_recording() || !sl_threshold_begin())
        return;
    unsigned mask = sl_vm_interrupts_hold();
    sl_threshold_end(take());
    sl_vm_interrupts_put_back(mask);
}

void sl_snapshot_at_attach(void)
{
    sl_threshold_setting threshold = sl_session.settings.snapshot_at;
    sl_job_define(SL_JOB_THRESHOLD, run_job);
    knows_threads = sl_threshold_is_set(threshold) && sl_jobs_allow_native_threads();
    sl_threshold_attach(threshold);
}

void sl_snapshot_at_open(void)
{
    if (knows_threads)
        sl_vm_wakeup_note_main();
    sl_threshold_open(sl_session.recorder, request,
                      knows_threads ? NULL : "this Ruby's threads failed a self-test");
}

void sl_snapshot_at_close(void)
{
    sl_threshold_close();
}
