#include "adapters/ruby/api/control.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "adapters/common/control.h"
#include "adapters/ruby/core/jobs.h"
#include "adapters/ruby/core/session.h"
#include "adapters/ruby/vm/own_objects.h"
#include "adapters/ruby/vm/ractors.h"
#include "adapters/ruby/vm/threads.h"
#include "adapters/ruby/vm/wakeup.h"

/* Held while control's thread touches the VM, so that neither a fork nor the VM's end falls within.
 */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_on;
static bool knows_threads;
static const sl_ruby_actions *actions;

/* ---- The actions ---- */

typedef struct {
    bool (*act)(sl_settings *settings);
    sl_settings *settings;
} action;

static VALUE run_action(VALUE address)
{
    const action *wanted = (const action *)address;
    return wanted->act(wanted->settings) ? Qtrue : Qfalse;
}

/* Ruby puts $! back after a job. */
static bool attempt(bool (*act)(sl_settings *), sl_settings *settings)
{
    int has_raised = 0;
    VALUE is_done = rb_protect(run_action, (VALUE) & (action){act, settings}, &has_raised);
    if (has_raised)
        sl_say("Ruby raised an exception meanwhile");
    return !has_raised && RTEST(is_done);
}

static bool start(sl_settings *settings, char file[PATH_MAX])
{
    bool is_done = attempt(actions->start, settings);
    memcpy(file, sl_session.path, PATH_MAX);
    return is_done;
}

static bool stop(char file[PATH_MAX])
{
    memcpy(file, sl_session.path, PATH_MAX);
    return attempt(actions->stop, NULL);
}

static bool snapshot(sl_settings *settings, char file[PATH_MAX])
{
    bool is_done = attempt(actions->snapshot, settings);
    memcpy(file, settings->output, PATH_MAX);
    return is_done;
}

static bool configure(sl_settings *settings)
{
    return sl_settings_load(settings) && sl_settings_anchor_output(settings);
}

/* The listener reads without the GVL. A recorder's handle stays readable, and a name that was
 * being changed does not compare equal. A forked child has no file until it enters the session. */
static bool read_status(sl_control_status *status, bool is_serving)
{
    bool is_recording =
        is_serving ? sl_session_is_recording() : !sl_recorder_has_failed(sl_session.recorder);
    *status = (sl_control_status){.is_recording = is_recording,
                                  .alloc = sl_session.settings.alloc,
                                  .time = sl_session.settings.time};
    snprintf(status->runtime, sizeof status->runtime, "%s %s", ruby_engine, ruby_version);
    memcpy(status->file, sl_session.path, PATH_MAX - 1);
    atomic_thread_fence(memory_order_seq_cst);
    return is_serving || (!sl_session.was_forked && (status->file[0] || !is_recording) &&
                          memcmp(status->file, sl_session.path, PATH_MAX - 1) == 0);
}

/* ---- Getting to them ---- */

/* If this is no place for it, control's thread asks again. */
static void serve(void)
{
    if (!is_on || !sl_ractors_in_main() || sl_session.is_busy || sl_own_allocations_thread)
        return;
    unsigned mask = sl_vm_interrupts_hold();
    sl_control_serve();
    sl_vm_interrupts_put_back(mask);
}

void sl_ruby_control_lock(void)
{
    pthread_mutex_lock(&lock);
}

void sl_ruby_control_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

static void dispatch(void)
{
    sl_ruby_control_lock();
    if (is_on && knows_threads) {
        sl_job_request_natively(SL_JOB_CONTROL);
        sl_vm_interrupt_running();
        sl_vm_wake_main();
    }
    sl_ruby_control_unlock();
}

static sl_control_host host = {
    .read_status = read_status,
    .dispatch = dispatch,
    .why_late = "no thread came to the request in time, as when the main one is in a long C call; "
                "the request is withdrawn",
    .configure = configure,
    .start = start,
    .stop = stop,
    .snapshot = snapshot,
};

static void listen_in_child(void)
{
    sl_vm_wakeup_note_main();
    if (is_on)
        sl_control_listen(&host);
}

/* A job starts the child's threads, so that one that is about to exec gets none. */
void sl_ruby_control_after_fork(void)
{
    sl_ruby_control_unlock();
    if (actions)
        sl_job_request(SL_JOB_LISTENER);
}

static void prepare(void)
{
    sl_job_define(SL_JOB_CONTROL, serve);
    sl_job_define(SL_JOB_LISTENER, listen_in_child);
    knows_threads = sl_jobs_allow_native_threads();
    if (knows_threads)
        sl_vm_wakeup_prepare();
    else
        host.why_late = "this Ruby's threads failed a self-test, so it can only tell its status";
}

void sl_ruby_control_start(const sl_ruby_actions *wanted)
{
    bool is_first = !actions;
    actions = wanted;
    if (is_first)
        prepare();
    is_on = true;
    sl_control_listen(&host);
}

void sl_ruby_control_switch_off(void)
{
    sl_ruby_control_stop();
    sl_control_switch_off();
}

void sl_ruby_control_stop(void)
{
    sl_ruby_control_lock();
    is_on = false;
    sl_ruby_control_unlock();
}
