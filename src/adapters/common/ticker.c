#include "adapters/common/ticker.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/prctl.h>

#include "adapters/common/rate_limiter.h"
#include "base/block.h"
#include "base/compiler.h"
#include "base/message.h"
#include "base/os.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* the ticker's, unless it waits */
static pthread_cond_t stop_signal;
static pthread_t thread;
static bool is_running;
static _Atomic uint64_t charged_ns;

static sl_ticker_task task;
static sl_rate_limiter limiter;
static uint32_t reported_hz;
static uint64_t own_cpu_ns;

static void report_slowdown(void)
{
    if (limiter.slowest_hz == reported_hz)
        return;
    char text[160];
    snprintf(text, sizeof text,
             "time sampling slowed itself from %" PRIu32 " Hz to as little as %" PRIu32
             " Hz, to use at most %d%% of a core; the shares still hold",
             task.hz, limiter.slowest_hz, SL_RATE_LIMITER_CORE_PERCENT);
    if (reported_hz == task.hz)
        sl_say("%s", text);
    sl_recorder_warn(task.recorder, "rate", text);
    reported_hz = limiter.slowest_hz;
}

static uint64_t next_deadline(uint64_t now_ns)
{
    uint64_t earlier_cpu_ns = own_cpu_ns;
    own_cpu_ns = sl_os_thread_cpu_ns(0);
    uint64_t cost_ns = own_cpu_ns - earlier_cpu_ns + atomic_exchange(&charged_ns, 0);
    uint64_t deadline_ns = sl_rate_limiter_next(&limiter, now_ns, cost_ns);
    report_slowdown();
    return deadline_ns;
}

/* Returns false when it is time to stop. */
static bool wait_until(uint64_t deadline_ns)
{
    struct timespec deadline = {(time_t)(deadline_ns / SL_SECOND_NS),
                                (long)(deadline_ns % SL_SECOND_NS)};
    while (is_running && pthread_cond_timedwait(&stop_signal, &lock, &deadline) == 0)
        continue;
    return is_running;
}

static void *run(void *unused)
{
    pthread_setname_np(pthread_self(), "slotlight");
    sl_block_avoid_malloc(true);
    /* With slack, the kernel would move ticks to the moments at which the program wakes. */
    prctl(PR_SET_TIMERSLACK, 1L);
    pthread_mutex_lock(&lock);
    for (uint64_t now_ns = limiter.window.start_ns; wait_until(next_deadline(now_ns));) {
        now_ns = sl_os_monotonic_ns();
        task.tick(now_ns);
    }
    sl_rate_limiter_finish(&limiter);
    report_slowdown();
    if (task.finish)
        task.finish();
    pthread_mutex_unlock(&lock);
    return unused;
}

static void hold_ticks(void)
{
    pthread_mutex_lock(&lock);
}

static void release_ticks(void)
{
    pthread_mutex_unlock(&lock);
}

static void forget_ticker(void)
{
    is_running = false;
    pthread_mutex_init(&lock, NULL);
}

static void watch_forks(void)
{
    pthread_atfork(hold_ticks, release_ticks, forget_ticker);
}

int sl_ticker_start(const sl_ticker_task *new_task)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (new_task->holds_up_fork)
        pthread_once(&once, watch_forks);
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&stop_signal, &attributes);
    pthread_condattr_destroy(&attributes);

    task = *new_task;
    limiter = sl_rate_limiter_start(task.hz, sl_os_monotonic_ns());
    reported_hz = task.hz;
    own_cpu_ns = 0;
    charged_ns = 0;
    is_running = true;
    int error = sl_os_start_thread(&thread, run);
    if (error)
        is_running = false;
    return error;
}

void sl_ticker_stop(void)
{
    pthread_mutex_lock(&lock);
    bool was_running = is_running;
    is_running = false;
    if (was_running)
        pthread_cond_signal(&stop_signal);
    pthread_mutex_unlock(&lock);
    if (was_running)
        pthread_join(thread, NULL);
}

void sl_ticker_charge(uint64_t cost_ns)
{
    charged_ns += cost_ns;
}
