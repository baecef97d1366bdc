#include "adapters/common/poller.h"

#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#include "base/block.h"
#include "base/message.h"
#include "base/os.h"

enum {
    PERIOD_US = 100000,
    THRESHOLD_PERIOD_US = 20000,
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void (*tasks[SL_POLL_TASKS])(void);
static bool has_thread;

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void release_lock(void)
{
    pthread_mutex_unlock(&lock);
}

static void forget_thread(void)
{
    has_thread = false;
    memset(tasks, 0, sizeof tasks);
    release_lock();
}

static void watch_forks(void)
{
    pthread_atfork(take_lock, release_lock, forget_thread);
}

/* It ends by itself, so that no exit has to wait for it. */
static void *run_tasks(void *unused)
{
    pthread_detach(pthread_self());
    pthread_setname_np(pthread_self(), "slotlight-poll");
    sl_block_avoid_malloc(true);
    unsigned pause_us = THRESHOLD_PERIOD_US;
    unsigned slept_us = 0;
    for (bool goes_on = true; goes_on;) {
        usleep(pause_us);
        slept_us = (slept_us + pause_us) % PERIOD_US;
        take_lock();
        has_thread = false;
        for (sl_poll_task task = 0; task < SL_POLL_TASKS; task++) {
            has_thread = has_thread || tasks[task];
            if (tasks[task] && (slept_us == 0 || task == SL_POLL_THRESHOLD))
                tasks[task]();
        }
        pause_us = tasks[SL_POLL_THRESHOLD] ? THRESHOLD_PERIOD_US : PERIOD_US - slept_us;
        goes_on = has_thread;
        release_lock();
    }
    return unused;
}

void sl_poller_start(sl_poll_task task, void (*run)(void))
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static bool has_complained;
    pthread_once(&once, watch_forks);
    pthread_t thread;
    take_lock();
    tasks[task] = run;
    has_thread = has_thread || sl_os_start_thread(&thread, run_tasks) == 0;
    if (!has_thread && !has_complained)
        sl_say("the process can't start one more thread, so a tracer that attaches later gets no "
               "events, and objects and memory are timed only by collections");
    has_complained |= !has_thread;
    release_lock();
}

void sl_poller_stop(sl_poll_task task)
{
    take_lock();
    tasks[task] = NULL;
    release_lock();
}
