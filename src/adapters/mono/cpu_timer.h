/* Has a thread copy its own stack as it uses CPU time.
 *
 * Mono's sampler signals sleeping threads too, which fails their system calls. A timer on a
 * thread's CPU clock fires only as that thread goes back to user code. The kernel checks such
 * timers at its own tick, so they can be slower than was asked. */
#ifndef SL_ADAPTERS_MONO_CPU_TIMER_H
#define SL_ADAPTERS_MONO_CPU_TIMER_H

#include <time.h>

#include "adapters/mono/mutators.h"

typedef struct {
    timer_t timer;
    bool is_set;
    void *room; /* for the copy; it grows with the stack, and stays for the next thread */
    size_t room_size;

    /* The sample. The thread sets the flag last, and takes no more until a reader clears it. */
    atomic_bool has_sample;
    sl_stack_view view;
    sl_thread_state activity;
    uint64_t cpu_ns;
    uint64_t time_ns;
} sl_cpu_timer;

/* Takes a real-time signal that nothing else handles. Returns false if there is none. */
bool sl_cpu_timers_prepare(void);

/* Returns whether the program has taken the timers' signal for itself. */
bool sl_cpu_timers_lost_signal(void);

/* Starts the calling thread's timer. Returns false if it can't have one. */
bool sl_cpu_timer_start(sl_cpu_timer *timer, const sl_mutator *own, uint32_t hz);

/* Stops a timer, from any thread. Needs the mutator's lock. */
void sl_cpu_timer_stop(sl_cpu_timer *timer);

#endif
