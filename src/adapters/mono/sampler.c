#include "adapters/mono/sampler.h"

#include <stdlib.h>

#include "adapters/common/ticker.h"
#include "adapters/mono/collections.h"
#include "adapters/mono/cpu_timer.h"
#include "adapters/mono/stacks.h"
#include "base/os.h"

enum {
    WRITE_PERIOD_NS = 250000000,
};

/* The ticker's, apart from the timer and what the thread sets at its two ends. */
typedef struct {
    uint64_t ticked_ns;
    uint64_t cpu_ns; /* at the last tick, or at the thread's end */
    uint64_t charged_cpu_ns;
    uint64_t owed_ns; /* wall time in which it ran, since its last sample */
    uint64_t end_ns;
    uint64_t end_cpu_ns;

    bool is_resting;
    sl_thread_state resting_state;
    sl_stack_id resting_stack;
    bool has_run;
    sl_stack_id running_stack;
    sl_sample rest; /* samples in a row in one place */
} account;

typedef struct sl_sampled_thread {
    sl_cpu_timer timer;
    account account;
} sampled_thread;

static atomic_bool is_running;
static sl_vector outbox;
static sl_vector copy; /* of a sleeping thread's stack */
static uint64_t written_ns;

/* What threads used that ended with no sample. The next new one that gets one stands for them. */
static uint64_t unsampled_ns;

static bool is_wall(void)
{
    return sl_session.settings.time == SL_TIME_WALL;
}

/* ---- Samples ---- */

static void end_rest(account *books)
{
    if (books->rest.count && !sl_vector_push(&outbox, &books->rest))
        sl_session_fail_for_memory();
    books->rest = (sl_sample){0};
}

static void post(const sl_mutator *mutator, sl_sample sample)
{
    account *books = &mutator->sampled->account;
    sample.thread = mutator->name;
    sample.count = 1;
    if (sample.weight_ns == 0)
        return;
    if (books->rest.state != sample.state || books->rest.stack != sample.stack)
        end_rest(books);
    if (sample.time_ns < books->ticked_ns)
        sample.time_ns = books->ticked_ns;
    sl_sample_merge(&books->rest, &sample);
    if (sample.state != SL_STATE_BLOCKED)
        end_rest(books);
}

static sl_stack_id unwind(sl_unwinder *unwinder, sl_stack_view view)
{
    return sl_stacks_are_readable() ? sl_unwinder_find(unwinder, view) : 0;
}

static uint64_t take_running_time(account *books, uint64_t cpu_ns)
{
    uint64_t used_ns = cpu_ns > books->charged_cpu_ns ? cpu_ns - books->charged_cpu_ns : 0;
    uint64_t owed_ns = books->owed_ns;
    books->charged_cpu_ns += used_ns;
    books->owed_ns = 0;
    return is_wall() ? owed_ns : used_ns;
}

static void collect_sample(sl_unwinder *unwinder, const sl_mutator *mutator)
{
    sl_cpu_timer *timer = &mutator->sampled->timer;
    account *books = &mutator->sampled->account;
    if (!timer->has_sample)
        return;
    sl_sample sample = {timer->time_ns, take_running_time(books, timer->cpu_ns),
                        .stack = unwind(unwinder, timer->view), .state = timer->activity};
    timer->has_sample = false;
    if (!books->has_run) {
        sample.weight_ns += unsampled_ns;
        unsampled_ns = 0;
    }
    books->has_run = true;
    books->running_stack = sample.stack;
    post(mutator, sample);
}

/* ---- Sleeping threads ---- */

/* A thread whose clock has not moved has not run, and so its stack has not changed. */
static bool copy_resting_stack(sl_mutator *mutator, uint64_t cpu_ns, sl_stack_view *view)
{
    if (sl_os_thread_is_runnable(mutator->native_id))
        return false;
    pthread_mutex_lock(&mutator->lock);
    *view = sl_mutator_view(mutator);
    size_t size = sl_stack_view_trim(view);
    bool has_room = size < copy.count || sl_vector_extend(&copy, size + 1 - copy.count);
    if (has_room)
        sl_stack_view_copy(view, copy.items);
    pthread_mutex_unlock(&mutator->lock);
    return has_room && sl_os_thread_cpu_ns(mutator->native_id) == cpu_ns;
}

static void watch_wall_clock(sl_unwinder *unwinder, sl_mutator *mutator, uint64_t now_ns)
{
    account *books = &mutator->sampled->account;
    uint64_t period_ns = now_ns > books->ticked_ns ? now_ns - books->ticked_ns : 0;
    uint64_t cpu_ns = sl_os_thread_cpu_ns(mutator->native_id);
    bool is_in_gc = sl_collections_have_stopped_world;
    sl_stack_view view;
    /* Asking the kernel for a thread's state costs more than all the rest. */
    if (cpu_ns != books->cpu_ns || !books->is_resting) {
        books->is_resting = cpu_ns - books->cpu_ns < period_ns - period_ns / 16 &&
                            copy_resting_stack(mutator, cpu_ns, &view);
        bool was_running = books->owed_ns > 0 || books->rest.count == 0;
        books->resting_state = is_in_gc && was_running ? SL_STATE_GC : SL_STATE_BLOCKED;
        books->resting_stack = books->is_resting ? unwind(unwinder, view) : 0;
    }
    if (!is_in_gc)
        books->resting_state = SL_STATE_BLOCKED;
    books->cpu_ns = cpu_ns;
    if (books->is_resting)
        post(mutator, (sl_sample){now_ns, period_ns, .stack = books->resting_stack,
                                  .state = books->resting_state});
    else
        books->owed_ns += period_ns;
    books->ticked_ns += period_ns;
}

/* ---- Ticks ---- */

static void close_account(const sl_mutator *mutator, uint64_t end_ns, uint64_t cpu_ns)
{
    account *books = &mutator->sampled->account;
    books->owed_ns += end_ns > books->ticked_ns ? end_ns - books->ticked_ns : 0;
    sl_sample last = {end_ns, take_running_time(books, cpu_ns), .stack = books->running_stack};
    if (books->has_run)
        post(mutator, last);
    else
        unsampled_ns += last.weight_ns;
    end_rest(books);
}

static void write_samples(void)
{
    sl_time_add(sl_session.recorder, outbox.items, outbox.count);
    outbox.count = 0;
}

static void stop_timers(void)
{
    for (sl_mutator *mutator = sl_mutators_first(); mutator; mutator = mutator->next) {
        pthread_mutex_lock(&mutator->lock);
        if (mutator->sampled)
            sl_cpu_timer_stop(&mutator->sampled->timer);
        pthread_mutex_unlock(&mutator->lock);
    }
}

static void stand_down_if_displaced(void)
{
    static atomic_bool has_warned;
    if (!sl_cpu_timers_are_displaced())
        return;
    is_running = false;
    stop_timers();
    write_samples();
    sl_session_warn_once(&has_warned, "time",
                         "time sampling stopped early: the program took its signal");
}

static void observe(sl_unwinder *unwinder, sl_mutator *mutator, uint64_t now_ns)
{
    sl_mutator_phase phase = mutator->phase;
    if (phase < SL_MUTATOR_RUNNING || !mutator->sampled)
        return;
    const account *books = &mutator->sampled->account;
    if (phase == SL_MUTATOR_RUNNING && is_wall())
        watch_wall_clock(unwinder, mutator, now_ns);
    collect_sample(unwinder, mutator);
    if (phase == SL_MUTATOR_ENDED) {
        close_account(mutator, books->end_ns, books->end_cpu_ns);
        sl_thread_end(sl_session.recorder, mutator->name, books->end_ns);
        mutator->phase = SL_MUTATOR_FREE;
    }
}

void sl_sampler_tick(sl_unwinder *unwinder, uint64_t now_ns)
{
    if (!is_running)
        return;
    bool is_due = now_ns - written_ns >= WRITE_PERIOD_NS;
    for (sl_mutator *mutator = sl_mutators_first(); mutator; mutator = mutator->next) {
        observe(unwinder, mutator, now_ns);
        if (is_due && mutator->phase == SL_MUTATOR_RUNNING && mutator->sampled)
            end_rest(&mutator->sampled->account);
    }
    if (is_due) {
        written_ns = now_ns;
        write_samples();
    }
    stand_down_if_displaced();
}

/* ---- Start and stop ---- */

void sl_sampler_add_thread(sl_mutator *own)
{
    static atomic_bool has_warned;
    if (!is_running)
        return;
    pthread_mutex_lock(&own->lock);
    if (!own->sampled)
        own->sampled = calloc(1, sizeof *own->sampled);
    bool has_timer =
        own->sampled && sl_cpu_timer_start(&own->sampled->timer, own, sl_session.settings.hz);
    pthread_mutex_unlock(&own->lock);
    if (!has_timer)
        sl_session_warn_once(
            &has_warned, "timers",
            "some threads could get no CPU timer, so their running time is missing");
    if (!own->sampled)
        return;
    uint64_t cpu_ns = sl_os_thread_cpu_ns(0);
    own->sampled->account =
        (account){.ticked_ns = sl_os_monotonic_ns(), .cpu_ns = cpu_ns, .charged_cpu_ns = cpu_ns};
    sl_thread_begin(sl_session.recorder, own->name, own->native_id);
}

bool sl_sampler_remove_thread(sl_mutator *own)
{
    if (!own->sampled)
        return false;
    pthread_mutex_lock(&own->lock);
    sl_cpu_timer_stop(&own->sampled->timer);
    pthread_mutex_unlock(&own->lock);
    own->sampled->account.end_ns = sl_os_monotonic_ns();
    own->sampled->account.end_cpu_ns = sl_os_thread_cpu_ns(0);
    return is_running;
}

void sl_sampler_start(void)
{
    static atomic_bool has_warned;
    if (sl_session.settings.time == SL_TIME_OFF)
        return;
    sl_time_begin(sl_session.recorder, sl_session.settings.time, sl_session.settings.hz);
    outbox = SL_VECTOR_OF(sl_sample);
    copy = SL_VECTOR_OF(uint8_t);
    is_running = sl_cpu_timers_prepare();
    if (!is_running)
        sl_session_warn_once(&has_warned, "time",
                             "time is not sampled: no real-time signal is free");
}

void sl_sampler_stop(sl_unwinder *unwinder)
{
    if (!atomic_exchange(&is_running, false))
        return;
    stop_timers();
    uint64_t now_ns = sl_os_monotonic_ns();
    for (sl_mutator *mutator = sl_mutators_first(); mutator; mutator = mutator->next) {
        observe(unwinder, mutator, now_ns);
        if (mutator->phase == SL_MUTATOR_RUNNING && mutator->sampled)
            close_account(mutator, now_ns, sl_os_thread_cpu_ns(mutator->native_id));
    }
    write_samples();
}
