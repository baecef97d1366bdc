#include "adapters/ruby/time/ticks.h"

#include "adapters/ruby/core/jobs.h"
#include "adapters/ruby/core/session.h"
#include "base/compiler.h"
#include "base/os.h"

enum {
    /* A clock costs a system call, so those of threads that stand still are read in turns. */
    IDLE_CLOCKS_PER_TICK = 4,
    FRAMES_PER_TICK = 2000,
};

static sl_time_mode mode;
static size_t tick_count;
static size_t frames_read;

/* What ended threads used after their last sample. Most short threads get no sample at all, so the
 * next new one that does stands for them. */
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

void sl_ticks_charge_first_wait(sl_account *account, uint64_t created_ns, uint32_t hz)
{
    if (mode != SL_TIME_WALL || created_ns >= account->ticked_ns)
        return;
    uint64_t wait_ns = account->ticked_ns - created_ns;
    uint64_t count = sl_greater_of(1, wait_ns / (SL_SECOND_NS / hz));
    sl_ledger_post(account, &(sl_sample){account->ticked_ns, wait_ns, (uint32_t)count,
                                         account->name, 0, SL_STATE_WAITING, false});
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

/* For a thread without the GVL. Time that it used elsewhere must not be charged to where it now
 * sleeps, so it must be on a core at this moment, or have been for most of the period. */
static bool is_on_a_core(sl_account *account, uint64_t period_ns, bool is_its_turn)
{
    sl_cpu_clock *clock = &account->clock;
    if (!is_its_turn && !clock->is_advancing && !account->has_moved)
        return false;
    uint64_t gain_ns = read_clock(clock);
    clock->is_advancing = gain_ns > 0;
    clock->used_in_place_ns = account->has_moved ? 0 : gain_ns;
    return gain_ns > 0 && (clock->used_in_place_ns > period_ns / 2 || read_clock(clock));
}

/* On a crowded machine a thread can work through a long call and never be seen on a core. */
static uint64_t take_time_used_in_place(sl_cpu_clock *clock)
{
    clock->charged_ns += clock->used_in_place_ns;
    return clock->used_in_place_ns;
}

static uint64_t take_cpu_time(sl_account *account)
{
    sl_cpu_clock *clock = &account->clock;
    uint64_t used_ns = clock->read_ns - clock->charged_ns;
    clock->charged_ns = clock->read_ns;
    if (used_ns > 0 && !account->has_cpu_sample) {
        account->has_cpu_sample = true;
        used_ns += unsampled_ns;
        unsampled_ns = 0;
    }
    return used_ns;
}

/* What is not yet charged stays with the account. */
static void switch_clock(sl_cpu_clock *clock, uint32_t native_id)
{
    read_clock(clock);
    uint64_t owed_ns = clock->read_ns - clock->charged_ns;
    *clock = (sl_cpu_clock){.native_id = native_id};
    clock->charged_ns = read_clock(clock) - owed_ns;
}

/* M:N threads share a native one, whose clock passes from each to the next. */
void sl_ticks_attach(sl_account *account, uint32_t native_id)
{
    static _Thread_local VALUE last_guest;
    VALUE earlier_guest = last_guest;
    if (native_id == sl_os_thread_id())
        last_guest = account->thread;
    if (account->clock.native_id == native_id)
        return;
    sl_account *last = sl_ledger_find(earlier_guest);
    if (last && last->clock.native_id == native_id)
        switch_clock(&last->clock, 0);
    switch_clock(&account->clock, native_id);
}

void sl_ticks_detach(sl_account *account)
{
    read_clock(&account->clock);
    unsampled_ns += account->clock.read_ns - account->clock.charged_ns;
}

/* ---- Ticks ---- */

bool sl_ticks_can_afford(size_t frames)
{
    bool is_within_budget = frames_read < FRAMES_PER_TICK;
    frames_read += frames;
    return is_within_budget;
}

static sl_thread_state find_state(sl_account *account, uint64_t period_ns, bool is_its_turn)
{
    if (account->is_ready)
        return SL_STATE_WAITING;
    account->is_resting &= account->has_stack;
    if (account->is_resting || !sl_vm_thread_holds_gvl(account->structure))
        return is_on_a_core(account, period_ns, is_its_turn) ? SL_STATE_RUNNING : SL_STATE_BLOCKED;
    sl_thread_state activity = sl_activity;
    account->has_stack = false;
    if (mode == SL_TIME_CPU)
        read_clock(&account->clock);
    return activity;
}

static uint64_t weigh(sl_account *account, sl_thread_state state, uint64_t period_ns)
{
    if (mode == SL_TIME_WALL)
        return period_ns;
    if (state == SL_STATE_BLOCKED)
        return take_time_used_in_place(&account->clock);
    return state == SL_STATE_WAITING ? 0 : take_cpu_time(account);
}

/* A tick that comes between a long C call's return and the job sees another method or none, and
 * must not erase the one that the debt is for. So the ticks vote, each with its weight. */
static void glimpse(sl_account *account, const sl_vm_context *context, uint64_t weight_ns)
{
    sl_vm_glimpse seen = sl_vm_context_glimpse(context);
    bool has_method = account->glimpse.c_method;
    if (has_method && memcmp(&seen, &account->glimpse, sizeof seen) == 0) {
        account->glimpse_lead_ns += weight_ns;
    } else if (has_method && account->glimpse_lead_ns > weight_ns) {
        account->glimpse_lead_ns -= weight_ns;
    } else if (!has_method || account->has_moved || seen.c_method) {
        account->glimpse = seen;
        account->glimpse_lead_ns = weight_ns;
    }
}

/* A poke stays until the thread runs again, and so also tells the next tick whether it has. */
static void observe(sl_account *account, sl_vm_context *context, uint64_t now_ns, bool is_its_turn)
{
    if (context != account->context || !sl_vm_context_is_poked(context)) {
        account->has_moved = true;
        account->has_stack = false;
    }
    uint64_t period_ns = now_ns > account->ticked_ns ? now_ns - account->ticked_ns : 0;
    account->clock.used_in_place_ns = 0;
    sl_thread_state state = find_state(account, period_ns, is_its_turn);
    uint64_t weight_ns = weigh(account, state, period_ns);
    if (mode == SL_TIME_CPU && state == SL_STATE_BLOCKED)
        state = SL_STATE_RUNNING;
    bool is_debt = weight_ns > 0 && sl_ledger_charge(account, state, weight_ns, now_ns);
    if (is_debt)
        sl_job_request_natively(SL_JOB_SAMPLER);
    sl_vm_context_poke(context);
    if (is_debt)
        glimpse(account, context, weight_ns);
    account->context = context;
    account->ticked_ns += period_ns;
    account->has_moved = false;
}

void sl_ticks_observe(uint64_t now_ns)
{
    size_t turns = 1 + sl_ledger_account_count() / IDLE_CLOCKS_PER_TICK;
    size_t place = tick_count++;
    frames_read = 0;
    watch_thread_list(now_ns);
    for (sl_account *account = NULL; (account = sl_ledger_next(account));) {
        sl_vm_context *context = sl_vm_thread_context(account->structure);
        if (context)
            observe(account, context, now_ns, place++ % turns == 0);
        else
            sl_ledger_end(account);
    }
}
