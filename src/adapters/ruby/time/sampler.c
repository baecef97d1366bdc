#include "adapters/ruby/time/sampler.h"

#include <stdio.h>

#include "adapters/common/ticker.h"
#include "adapters/ruby/core/jobs.h"
#include "adapters/ruby/core/session.h"
#include "adapters/ruby/stacks/fast_stack.h"
#include "adapters/ruby/stacks/frames.h"
#include "adapters/ruby/stacks/labels.h"
#include "adapters/ruby/stacks/stacks.h"
#include "adapters/ruby/stacks/threads.h"
#include "adapters/ruby/time/jit.h"
#include "adapters/ruby/time/ticks.h"
#include "adapters/ruby/vm/ractors.h"
#include "base/os.h"

#define UNKNOWN_LAYOUT "this Ruby's threads failed a self-test"

enum {
    LONG_JOB_NS = 50000,
};

static bool are_jobs_long;
static bool knows_threads;
static bool has_met_ractors;
static sl_recorder *recorder; /* NULL unless it is running */

static void warn(const char *what, const char *reason)
{
    char text[256];
    snprintf(text, sizeof text, "%s: %s", what, reason);
    sl_say("%s", text);
    sl_recorder_warn(sl_session.recorder, "time", text);
}

/* ---- Threads ---- */

static uint64_t creation_ns;

static bool is_tracked(VALUE thread)
{
    return sl_thread_samples_find(thread);
}

static void note_creation(VALUE thread)
{
    sl_threads_note_creation(thread, creation_ns);
}

/* A thread gets its entry when it first runs, since before 3.3 it has no stack until then, and
 * no event names it. So its wait for that turn is charged afterwards, from the time noted here. */
static void note_new_threads(void)
{
    creation_ns = sl_ticks_date_new_threads();
    sl_vm_threads_each_new(is_tracked, note_creation);
}

static sl_tracked_thread *track(VALUE thread, uint32_t native_id, uint64_t created_ns)
{
    sl_tracked_thread *tracked = sl_thread_samples_add(thread, sl_threads_name(thread));
    if (!tracked)
        return NULL;
    created_ns = created_ns ? created_ns : tracked->ticked_ns;
    sl_thread_begin_at(recorder, tracked->name, native_id, created_ns);
    sl_ticks_charge_first_wait(tracked, created_ns, sl_session.settings.hz);
    return tracked;
}

void sl_sampler_add_thread(VALUE thread, uint32_t native_id)
{
    sl_tracked_thread *tracked = sl_thread_samples_find(thread);
    if (!tracked)
        tracked = track(thread, native_id, sl_threads_take_creation_time(sl_threads_name(thread)));
    if (tracked)
        sl_ticks_attach(tracked, native_id);
}

static bool has_stack(VALUE thread)
{
    return sl_vm_thread_context(sl_vm_thread_of(thread));
}

static void add_older_thread(VALUE thread, uint32_t native_id)
{
    if (has_stack(thread))
        sl_sampler_add_thread(thread, native_id);
    else
        sl_threads_note_creation(thread, sl_os_monotonic_ns());
}

/* Before 3.3, a thread that C code made runs with no event to say so. */
static void add_if_still_waiting(VALUE thread, uint32_t native_id)
{
    uint64_t created_ns = sl_threads_take_creation_time(sl_threads_name(thread));
    if (created_ns && (RUBY_API_VERSION_CODE >= 30300 || !has_stack(thread)))
        track(thread, native_id, created_ns);
}

/* ---- Stacks ---- */

static sl_stack_id capture(const sl_vm_context *context, const sl_vm_top_frame *top_frame)
{
    sl_vm_past_stack past = sl_vm_stack_at_tick(context, top_frame);
    sl_stack_id stack = sl_fast_stack_capture(past.frames);
    for (size_t i = 0; i < past.gone_count; i++)
        stack = sl_stack_push(recorder, stack, sl_frame_of_code(&past.gone[i]).id);
    return stack;
}

/* No other thread's stack can change while this one holds the GVL. */
static void resolve_pending(void)
{
    note_new_threads();
    for (sl_tracked_thread *tracked = NULL; (tracked = sl_thread_samples_next_pending());) {
        const sl_vm_context *context = sl_vm_thread_context(tracked->structure);
        tracked->stack = context ? sl_labels_put_on(sl_label_of(tracked->thread),
                                                    capture(context, &tracked->top_frame))
                                 : 0;
        sl_threads_name(tracked->thread);
        tracked->has_stack = tracked->thread != rb_thread_current() && !tracked->has_moved;
        sl_thread_samples_resolve(tracked, tracked->stack);
    }
}

/* Returns what keeps stacks from being read, or NULL. */
static const char *find_obstacle(void)
{
    const sl_vm_thread *own = sl_vm_thread_of(rb_thread_current());
    if (!sl_vm_thread_holds_gvl(own))
        return UNKNOWN_LAYOUT;
    return sl_stacks_are_readable(sl_vm_thread_context(own)) ? NULL
                                                             : "it needs the fast stack capture";
}

void sl_sampler_save_stack(sl_tracked_thread *tracked)
{
    sl_vm_context *context = sl_vm_thread_context(tracked->structure);
    if (!context || !sl_ticks_can_afford(sl_vm_stack_of(context).depth) || find_obstacle())
        return;
    resolve_pending();
    sl_threads_refresh_current();
    tracked->stack = sl_labels_put_on(sl_label_of(tracked->thread),
                                      sl_fast_stack_capture(sl_vm_stack_of(context)));
    tracked->has_stack = tracked->is_releasing = true;
    tracked->context = context;
    sl_vm_context_interrupt(context);
}

void sl_sampler_resolve(void)
{
    if (!recorder || !sl_ractors_in_main() ||
        !sl_vm_thread_context(sl_vm_thread_of(rb_thread_current())))
        return;
    const char *obstacle = find_obstacle();
    if (obstacle) {
        sl_sampler_stop_early(obstacle);
    } else if (sl_thread_samples_lock()) {
        resolve_pending();
        sl_thread_samples_unlock();
    }
}

void sl_sampler_finish(void)
{
    sl_sampler_resolve();
    if (recorder && sl_ractors_in_main() && sl_thread_samples_lock()) {
        sl_vm_threads_each(add_if_still_waiting);
        sl_thread_samples_unlock();
    }
}

/* The CPU clock costs more than most jobs do. The other one also counts the time in which the
 * thread was preempted, so a long job only has the next ones measured with care. */
static uint64_t read_cost_clock(void)
{
    return are_jobs_long ? sl_os_thread_cpu_ns(0) : sl_os_monotonic_ns();
}

static void charge_job(uint64_t cost_ns)
{
    sl_ticker_charge(are_jobs_long || cost_ns < LONG_JOB_NS ? cost_ns : LONG_JOB_NS);
    are_jobs_long = cost_ns >= LONG_JOB_NS;
}

static void run_job(void)
{
    if (!recorder)
        return;
    uint64_t start_ns = read_cost_clock();
    if (sl_session_enter()) {
        sl_sampler_resolve();
        sl_session_leave();
        sl_jit_poll_if_due();
    } else {
        sl_job_request(SL_JOB_RECORDING);
    }
    charge_job(read_cost_clock() - start_ns);
}

/* ---- Start and stop ---- */

static void tick(uint64_t now_ns)
{
    if (!sl_thread_samples_lock())
        return;
    sl_ticks_observe(now_ns);
    sl_thread_samples_unlock();
    sl_thread_samples_write_what_is_due(recorder, now_ns);
}

/* A child that only sleeps would never enter the session, and so never start its own file. */
void sl_sampler_after_fork(void)
{
    sl_thread_samples_after_fork();
    recorder = NULL;
}

static void abandon(void)
{
    sl_ticker_stop();
    sl_thread_samples_close(NULL);
    recorder = NULL;
}

void sl_sampler_attach(void)
{
    static bool is_prepared;
    has_met_ractors = sl_ractors_others_running();
    if (sl_session.settings.time == SL_TIME_OFF || has_met_ractors)
        return;
    sl_jit_prepare();
    if (is_prepared)
        return;
    is_prepared = true;
    sl_job_define(SL_JOB_SAMPLER, run_job);
    knows_threads = sl_jobs_allow_native_threads();
    sl_thread_samples_prepare(abandon);
}

static const char *start_ticking(void)
{
    recorder = sl_session.recorder;
    sl_ticks_reset(sl_session.settings.time);
    sl_thread_samples_open();
    if (sl_thread_samples_lock()) {
        sl_vm_threads_each(add_older_thread);
        sl_thread_samples_unlock();
    }
    int error =
        sl_ticker_start(&(sl_ticker_task){recorder, sl_session.settings.hz, tick, NULL, true});
    if (error)
        abandon();
    return error ? "the process can't start one more thread" : NULL;
}

void sl_sampler_open(void)
{
    if (sl_session.settings.time == SL_TIME_OFF)
        return;
    sl_time_begin(sl_session.recorder, sl_session.settings.time, sl_session.settings.hz);
    const char *obstacle = has_met_ractors ? SL_RACTOR_SAMPLING
                           : knows_threads ? start_ticking()
                                           : UNKNOWN_LAYOUT;
    if (obstacle)
        warn("time is not sampled", obstacle);
}

void sl_sampler_close(void)
{
    if (!recorder)
        return;
    sl_ticker_stop();
    sl_thread_samples_close(recorder);
    recorder = NULL;
}

void sl_sampler_stop_early(const char *reason)
{
    if (recorder)
        warn("time sampling stopped early", reason);
    sl_sampler_close();
}
