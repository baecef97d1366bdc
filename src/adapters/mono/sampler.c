#include "adapters/mono/sampler.h"

#include <stdlib.h>

#include "adapters/common/ticker.h"
#include "adapters/mono/cpu_timer.h"
#include "adapters/mono/stacks.h"
#include "base/os.h"

enum {
    WRITE_PERIOD_NS = 250000000,
};

/* The unwind thread's, apart from what the sampled thread sets at its start and end. */
typedef struct {
    uint64_t ticked_ns;
    uint64_t cpu_ns; /* at the last tick */
    uint64_t charged_cpu_ns;
    uint64_t unsampled_wall_ns; /* wall time in which it ran, since its last sample */
    uint64_t end_ns;
    uint64_t end_cpu_ns;

    bool is_sleeping;
    sl_thread_state sleeping_state;
    sl_stack_id sleeping_stack;
    bool has_run;
    sl_stack_id running_stack;
    sl_sample batch; /* samples in a row in one place */
} time_state;

typedef struct sl_sampled_thread {
    sl_cpu_timer timer;
    time_state time_state;
} sampled_thread;

static atomic_bool is_running;
static sl_vector unwritten;
static sl_vector copy; /* of a sleeping thread's stack */
static uint64_t written_ns;

/* What threads used that ended with no sample. The next new one that gets one stands for them. */
static uint64_t unsampled_ns;

static bool is_wall(void)
{
    return sl_mono.settings.time == SL_TIME_WALL;
}

/* ---- Samples ---- */

static void end_batch(time_state *state)
{
    if (state->batch.count && !sl_vector_push(&unwritten, &state->batch))
        sl_mono_fail_for_memory();
    state->batch = (sl_sample){0};
}

static void add_sample(const sl_mutator *mutator, sl_sample sample)
{
    time_state *state = &mutator->sampled->time_state;
    sample.thread = mutator->name;
    sample.count = 1;
    if (sample.weight_ns == 0)
        return;
    if (state->batch.state != sample.state || state->batch.stack != sample.stack)
        end_batch(state);
    if (sample.time_ns < state->ticked_ns)
        sample.time_ns = state->ticked_ns;
    sl_sample_merge(&state->batch, &sample);
    if (sample.state != SL_STATE_BLOCKED)
        end_batch(state);
}

static sl_stack_id unwind(sl_unwinder *unwinder, sl_stack_view view)
{
    return sl_mono_stacks_are_readable() ? sl_unwinder_find(unwinder, view) : 0;
}

static uint64_t take_running_time(time_state *state, uint64_t cpu_ns)
{
    uint64_t used_ns = cpu_ns > state->charged_cpu_ns ? cpu_ns - state->charged_cpu_ns : 0;
    uint64_t unsampled_wall_ns = state->unsampled_wall_ns;
    state->charged_cpu_ns += used_ns;
    state->unsampled_wall_ns = 0;
    return is_wall() ? unsampled_wall_ns : used_ns;
}

static void collect_sample(sl_unwinder *unwinder, const sl_mutator *mutator)
{
    sl_cpu_timer *timer = &mutator->sampled->timer;
    time_state *state = &mutator->sampled->time_state;
    if (!timer->has_sample)
        return;
    sl_sample sample = {timer->time_ns, take_running_time(state, timer->cpu_ns),
                        .stack = unwind(unwinder, timer->view), .state = timer->activity};
    timer->has_sample = false;
    if (!state->has_run) {
        sample.weight_ns += unsampled_ns;
        unsampled_ns = 0;
    }
    state->has_run = true;
    state->running_stack = sample.stack;
    add_sample(mutator, sample);
}

/* ---- Sleeping threads ---- */

/* A thread whose clock has not moved has not run, and so its stack has not changed. */
static bool copy_sleeping_stack(sl_mutator *mutator, uint64_t cpu_ns, sl_stack_view *view)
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
    time_state *state = &mutator->sampled->time_state;
    uint64_t period_ns = now_ns > state->ticked_ns ? now_ns - state->ticked_ns : 0;
    uint64_t cpu_ns = sl_os_thread_cpu_ns(mutator->native_id);
    bool is_in_gc = sl_mono.is_world_stopped;
    sl_stack_view view;
    /* Asking the kernel for a thread's state costs more than all the rest. */
    if (cpu_ns != state->cpu_ns || !state->is_sleeping) {
        state->is_sleeping = cpu_ns - state->cpu_ns < period_ns - period_ns / 16 &&
                             copy_sleeping_stack(mutator, cpu_ns, &view);
        bool was_running = state->unsampled_wall_ns > 0 || state->batch.count == 0;
        state->sleeping_state = is_in_gc && was_running ? SL_STATE_GC : SL_STATE_BLOCKED;
        state->sleeping_stack = state->is_sleeping ? unwind(unwinder, view) : 0;
    }
    if (!is_in_gc)
        state->sleeping_state = SL_STATE_BLOCKED;
    state->cpu_ns = cpu_ns;
    if (state->is_sleeping)
        add_sample(mutator, (sl_sample){now_ns, period_ns, .stack = state->sleeping_stack,
                                        .state = state->sleeping_state});
    else
        state->unsampled_wall_ns += period_ns;
    state->ticked_ns += period_ns;
}

/* ---- Ticks ---- */

static void add_last_sample(const sl_mutator *mutator, uint64_t end_ns, uint64_t cpu_ns)
{
    time_state *state = &mutator->sampled->time_state;
    state->unsampled_wall_ns += end_ns > state->ticked_ns ? end_ns - state->ticked_ns : 0;
    sl_sample last = {end_ns, take_running_time(state, cpu_ns), .stack = state->running_stack};
    if (state->has_run)
        add_sample(mutator, last);
    else
        unsampled_ns += last.weight_ns;
    end_batch(state);
}

static void write_samples(void)
{
    sl_time_add(sl_mono.recorder, unwritten.items, unwritten.count);
    unwritten.count = 0;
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

static void stop_if_signal_taken(void)
{
    if (!sl_cpu_timers_lost_signal())
        return;
    is_running = false;
    stop_timers();
    write_samples();
    SL_MONO_WARN_ONCE("time", "time sampling stopped early: the program took its signal");
}

static void observe(sl_unwinder *unwinder, sl_mutator *mutator, uint64_t now_ns)
{
    sl_mutator_phase phase = mutator->phase;
    if (phase < SL_MUTATOR_RUNNING || !mutator->sampled)
        return;
    const time_state *state = &mutator->sampled->time_state;
    if (phase == SL_MUTATOR_RUNNING && is_wall())
        watch_wall_clock(unwinder, mutator, now_ns);
    collect_sample(unwinder, mutator);
    if (phase == SL_MUTATOR_ENDED) {
        add_last_sample(mutator, state->end_ns, state->end_cpu_ns);
        sl_thread_end(sl_mono.recorder, mutator->name, state->end_ns);
        mutator->phase = SL_MUTATOR_FREE;
    }
}

void sl_mono_sampler_tick(sl_unwinder *unwinder, uint64_t now_ns)
{
    if (!is_running)
        return;
    bool is_due = now_ns - written_ns >= WRITE_PERIOD_NS;
    for (sl_mutator *mutator = sl_mutators_first(); mutator; mutator = mutator->next) {
        observe(unwinder, mutator, now_ns);
        if (is_due && mutator->phase == SL_MUTATOR_RUNNING && mutator->sampled)
            end_batch(&mutator->sampled->time_state);
    }
    if (is_due) {
        written_ns = now_ns;
        write_samples();
    }
    stop_if_signal_taken();
}

/* ---- Start and stop ---- */

void sl_mono_sampler_add_thread(sl_mutator *own)
{
    if (!is_running)
        return;
    pthread_mutex_lock(&own->lock);
    if (!own->sampled)
        own->sampled = calloc(1, sizeof *own->sampled);
    bool has_timer =
        own->sampled && sl_cpu_timer_start(&own->sampled->timer, own, sl_mono.settings.hz);
    pthread_mutex_unlock(&own->lock);
    if (!has_timer)
        SL_MONO_WARN_ONCE("timers",
                          "some threads could get no CPU timer, so their running time is missing");
    if (!own->sampled)
        return;
    uint64_t cpu_ns = sl_os_thread_cpu_ns(0);
    own->sampled->time_state =
        (time_state){.ticked_ns = sl_os_monotonic_ns(), .cpu_ns = cpu_ns, .charged_cpu_ns = cpu_ns};
    sl_thread_begin(sl_mono.recorder, own->name, own->native_id);
}

bool sl_mono_sampler_remove_thread(sl_mutator *own)
{
    if (!own->sampled)
        return false;
    pthread_mutex_lock(&own->lock);
    sl_cpu_timer_stop(&own->sampled->timer);
    pthread_mutex_unlock(&own->lock);
    own->sampled->time_state.end_ns = sl_os_monotonic_ns();
    own->sampled->time_state.end_cpu_ns = sl_os_thread_cpu_ns(0);
    return is_running;
}

void sl_mono_sampler_start(void)
{
    if (sl_mono.settings.time == SL_TIME_OFF)
        return;
    sl_time_begin(sl_mono.recorder, sl_mono.settings.time, sl_mono.settings.hz);
    unwritten = SL_VECTOR_OF(sl_sample);
    copy = SL_VECTOR_OF(uint8_t);
    is_running = sl_cpu_timers_prepare();
    if (!is_running)
        SL_MONO_WARN_ONCE("time", "time is not sampled: no real-time signal is free");
}

void sl_mono_sampler_stop(sl_unwinder *unwinder)
{
    if (!atomic_exchange(&is_running, false))
        return;
    stop_timers();
    uint64_t now_ns = sl_os_monotonic_ns();
    for (sl_mutator *mutator = sl_mutators_first(); mutator; mutator = mutator->next) {
        observe(unwinder, mutator, now_ns);
        if (mutator->phase == SL_MUTATOR_RUNNING && mutator->sampled)
            add_last_sample(mutator, now_ns, sl_os_thread_cpu_ns(mutator->native_id));
    }
    write_samples();
}
