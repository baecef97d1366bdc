#include "adapters/common/probe_poller.h"

#include <stdbool.h>
#include <unistd.h>

#include "base/message.h"
#include "base/os.h"

enum {
    PERIOD_US = 100000,
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void (*job)(void);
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
    release_lock();
}

static void watch_forks(void)
{
    pthread_atfork(take_lock, release_lock, forget_thread);
}

/* It ends by itself, so that no exit has to wait for it. */
static void *run(void *unused)
{
    pthread_detach(pthread_self());
    pthread_setname_np(pthread_self(), "slotlight-probe");
    for (bool goes_on = true; goes_on;) {
        usleep(PERIOD_US);
        take_lock();
        goes_on = has_thread = job;
        if (job)
            job();
        release_lock();
    }
    return unused;
}

void sl_probe_poller_start(void (*look)(void))
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    pthread_t thread;
    take_lock();
    job = look;
    has_thread = has_thread || sl_os_start_thread(&thread, run) == 0;
    if (!has_thread)
        sl_say("the process can't start one more thread, so a tracer that attaches later gets no "
               "events");
    release_lock();
}

void sl_probe_poller_stop(void)
{
    take_lock();
    job = NULL;
    release_lock();
}
