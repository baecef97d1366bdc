#include "adapters/ruby/time/ticks.h"

#include "adapters/ruby/core/jobs.h"
#include "adapters/ruby/core/session.h"
#include "adapters/ruby/stacks/requests.h"
#include "base/compiler.h"
#include "base/os.h"

enum {
    /* A clock costs a system call, so those of threads that stand still are read in turns. */
    IDLE_CLOCKS_PER_TICK = 4,
    FRAMES_PER_TICK = 2000,
    UNLOCKED_TICKS_TO_ASK = 4,
};

static sl_time_mode mode;
static size_t tick_count;
static size_t frames_read;

/* The time of threads that ended with no sample, as most short ones do. The next new thread that
 * gets one stands for them. */
static uint64_t unsampled_ns;

/* What the last tick saw of the list of threads, and when a tick last saw it change. */
static struct {
    uintptr_t newest;
    uint64_t seen_ns;
    uint64_t changed_ns;
    uint64_t dated_ns;
} thread_list;

void sl_ticks_reset(sl_time_mode wanted)
{
    mode = wanted;
    tick_count = frames_read = unsampled_ns = 0;
    thread_list.newest = sl_vm_threads_newest();
    thread_list.seen_ns = thread_list.changed_ns = thread_list.dated_ns = sl_os_monotonic_ns();
}

/* ---- New threads ---- */

/* Their creator may go into a long C call before any job can note them. */
static void watch_thread_list(uint64_t now_ns)
{
    uintptr_t newest = sl_vm_threads_newest();
    if (newest != thread_list.newest)
        thread_list.changed_ns = thread_list.seen_ns / 2 + now_ns / 2;
    thread_list.newest = newest;
    thread_list.seen_ns = now_ns;
}

uint64_t sl_ticks_date_new_threads(void)
{
    uint64_t earliest_ns = sl_greater_of(thread_list.changed_ns, thread_list.dated_ns);
    thread_list.dated_ns = sl_os_monotonic_ns();
    return sl_vm_threads_newest() == thread_list.newest ? earliest_ns : thread_list.dated_ns;
}

void sl_ticks_charge_first_wait(sl_tracked_thread *tracked, uint64_t created_ns, uint32_t hz)
{
    if (mode != SL_TIME_WALL || created_ns >= tracked->ticked_ns)
        return;
    uint64_t wait_ns = tracked->ticked_ns - created_ns;
    uint64_t count = sl_greater_of(1, wait_ns / (SL_SECOND_NS / hz));
    sl_thread_samples_queue(tracked, &(sl_sample){tracked->ticked_ns, wait_ns, (uint32_t)count,
                                                  tracked->name, 0, SL_STATE_WAITING, false});
}

/* ---- CPU clocks ---- */

/* Returns by how much it has advanced. */
static uint64_t read_clock(sl_cpu_clock *clock)
{
    uint64_t now_ns = clock->native_id ? sl_os_thread_cpu_ns(clock->native_id) : 0;
    uint64_t gain_ns = now_ns > clock->read_ns ? now_ns - clock->read_ns : 0;
    clock->read_ns += gain_ns;
    return gain_ns;
}

/* A thread that shares the ticker's core is off it at every tick. Only the kernel can tell that
 * from sleep. Asking is slow, and a thread that has just woken would pass too, so it must first
 * have worked for a while with no tick finding it in Ruby code. */
static bool is_preempted(sl_cpu_clock *clock)
{
    if (clock->unlocked_ticks < UNLOCKED_TICKS_TO_ASK)
        return false;
    if (sl_os_thread_is_runnable(clock->native_id))
        return true;
    clock->unlocked_ticks = 0;
    return false;
}

/* For a thread without the GVL. Time that it used elsewhere must not be charged to where it now
 * sleeps, so it must want a core at this moment, or have had one for most of the period. */
static bool is_at_work(sl_tracked_thread *tracked, uint64_t period_ns, bool is_its_turn)
{
    sl_cpu_clock *clock = &tracked->clock;
    bool was_advancing = clock->is_advancing;
    if (!is_its_turn && !was_advancing && !clock->is_preempted && !tracked->has_moved)
        return false;
    uint64_t gain_ns = read_clock(clock);
    clock->is_advancing = gain_ns > 0;
    clock->used_in_place_ns = tracked->has_moved ? 0 : gain_ns;
    /* It can't have gone to sleep without running. */
    if (gain_ns == 0 && !was_advancing)
        return clock->is_preempted;
    clock->unlocked_ticks += gain_ns < period_ns ? (double)gain_ns / (double)period_ns : 1;
    bool is_on_a_core =
        gain_ns > 0 && (clock->used_in_place_ns > period_ns / 2 || read_clock(clock));
    clock->is_preempted = !is_on_a_core && is_preempted(clock);
    return is_on_a_core || clock->is_preempted;
}

/* On a crowded machine a thread can work through a long call and never be seen on a core. */
static uint64_t take_time_used_in_place(sl_cpu_clock *clock)
{
    clock->charged_ns += clock->used_in_place_ns;
    return clock->used_in_place_ns;
}

static uint64_t take_cpu_time(sl_cpu_clock *clock)
{
    uint64_t used_ns = clock->read_ns - clock->charged_ns;
    clock->charged_ns = clock->read_ns;
    return used_ns;
}

/* What is not yet charged stays with the Ruby thread. */
static void switch_clock(sl_cpu_clock *clock, uint32_t native_id)
{
    read_clock(clock);
    uint64_t owed_ns = clock->read_ns - clock->charged_ns;
    *clock = (sl_cpu_clock){.native_id = native_id};
    clock->charged_ns = read_clock(clock) - owed_ns;
}

/* M:N threads share a native one, whose clock passes from each to the next. */
void sl_ticks_attach(sl_tracked_thread *tracked, uint32_t native_id)
{
    static _Thread_local VALUE last_thread;
    VALUE earlier_thread = last_thread;
    if (native_id == sl_os_thread_id())
        last_thread = tracked->thread;
    if (tracked->clock.native_id == native_id)
        return;
    sl_tracked_thread *last = sl_thread_samples_find(earlier_thread);
    if (last && last->clock.native_id == native_id)
        switch_clock(&last->clock, 0);
    switch_clock(&tracked->clock, native_id);
}

static uint64_t time_since_tick(const sl_tracked_thread *tracked, uint64_t now_ns)
{
    return now_ns > tracked->ticked_ns ? now_ns - tracked->ticked_ns : 0;
}

void sl_ticks_detach(sl_tracked_thread *tracked)
{
    uint64_t now_ns = sl_os_monotonic_ns();
    read_clock(&tracked->clock);
    uint64_t rest_ns =
        mode == SL_TIME_WALL ? time_since_tick(tracked, now_ns) : take_cpu_time(&tracked->clock);
    if (tracked->has_sample)
        sl_thread_samples_repeat_last(tracked, rest_ns, now_ns);
    else
        unsampled_ns += rest_ns;
}

/* ---- Ticks ---- */

bool sl_ticks_can_afford(size_t frames)
{
    bool is_within_budget = frames_read < FRAMES_PER_TICK;
    frames_read += frames;
    return is_within_budget;
}

static sl_thread_state find_state(sl_tracked_thread *tracked, uint64_t period_ns, bool is_its_turn)
{
    if (tracked->is_ready)
        return SL_STATE_WAITING;
    tracked->is_releasing &= tracked->has_stack;
    if (tracked->is_releasing || !sl_vm_thread_holds_gvl(tracked->structure))
        return is_at_work(tracked, period_ns, is_its_turn) ? SL_STATE_RUNNING_UNLOCKED
                                                           : SL_STATE_BLOCKED;
    sl_thread_state activity = sl_gvl_activity;
    tracked->has_stack = false;
    if (!tracked->clock.is_preempted)
        tracked->clock.unlocked_ticks = 0;
    if (mode == SL_TIME_CPU)
        read_clock(&tracked->clock);
    return activity;
}

static uint64_t weigh(sl_tracked_thread *tracked, sl_thread_state state, uint64_t period_ns)
{
    if (mode == SL_TIME_WALL)
        return period_ns;
    if (state == SL_STATE_BLOCKED)
        return take_time_used_in_place(&tracked->clock);
    /* A busy kernel switches threads as they read their clock, so most ticks would find one between
     * two labels. The time waits for the next sample. */
    if (state == SL_STATE_RUNNING && sl_request_is_reading_clock)
        return 0;
    return state == SL_STATE_WAITING ? 0 : take_cpu_time(&tracked->clock);
}

static uint64_t take_unsampled_time(sl_tracked_thread *tracked)
{
    if (tracked->has_sample)
        return 0;
    uint64_t taken_ns = unsampled_ns;
    tracked->has_sample = true;
    unsampled_ns = 0;
    return taken_ns;
}

/* A tick that comes between a long C call's return and the job sees another method or none, and
 * must not erase the one that the pending sample is for. So the ticks vote, each with its weight.
 */
static void vote_on_top_frame(sl_tracked_thread *tracked, const sl_vm_context *context,
                              uint64_t weight_ns)
{
    sl_vm_top_frame seen = sl_vm_top_frame_read(context);
    bool has_method = tracked->top_frame.c_method;
    if (has_method && memcmp(&seen, &tracked->top_frame, sizeof seen) == 0) {
        tracked->top_frame_lead_ns += weight_ns;
    } else if (has_method && tracked->top_frame_lead_ns > weight_ns) {
        tracked->top_frame_lead_ns -= weight_ns;
    } else if (!has_method || tracked->has_moved || seen.c_method) {
        tracked->top_frame = seen;
        tracked->top_frame_lead_ns = weight_ns;
    }
}

/* An interrupt stays until the thread runs again, and so also tells the next tick whether it has.
 */
static void observe(sl_tracked_thread *tracked, sl_vm_context *context, uint64_t now_ns,
                    bool is_its_turn)
{
    if (context != tracked->context || !sl_vm_context_is_interrupted(context)) {
        tracked->has_moved = true;
        tracked->has_stack = false;
    }
    uint64_t period_ns = time_since_tick(tracked, now_ns);
    tracked->clock.used_in_place_ns = 0;
    sl_thread_state state = find_state(tracked, period_ns, is_its_turn);
    uint64_t weight_ns = weigh(tracked, state, period_ns);
    if (weight_ns > 0)
        weight_ns += take_unsampled_time(tracked);
    if (mode == SL_TIME_CPU && state == SL_STATE_BLOCKED)
        state = SL_STATE_RUNNING_UNLOCKED;
    bool is_pending = weight_ns > 0 && sl_thread_samples_charge(tracked, state, weight_ns, now_ns);
    if (is_pending)
        sl_job_request_natively(SL_JOB_SAMPLER);
    sl_vm_context_interrupt(context);
    if (is_pending)
        vote_on_top_frame(tracked, context, weight_ns);
    tracked->context = context;
    tracked->ticked_ns += period_ns;
    tracked->has_moved = false;
}

void sl_ticks_observe(uint64_t now_ns)
{
    size_t turns = 1 + sl_thread_samples_thread_count() / IDLE_CLOCKS_PER_TICK;
    size_t place = tick_count++;
    frames_read = 0;
    watch_thread_list(now_ns);
    for (sl_tracked_thread *tracked = NULL; (tracked = sl_thread_samples_next(tracked));) {
        sl_vm_context *context = sl_vm_thread_context(tracked->structure);
        if (context)
            observe(tracked, context, now_ns, place++ % turns == 0);
        else
            sl_thread_samples_end(tracked);
    }
}
