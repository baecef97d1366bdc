#include "adapters/mono/unwind_thread.h"

#include <signal.h>

#include "adapters/common/ticker.h"
#include "adapters/mono/gc_timeline.h"
#include "adapters/mono/malloc_arena.h"
#include "adapters/mono/sampler.h"
#include "base/block.h"

enum {
    IDLE_HZ = 10,
    /* No kernel fires a CPU timer more often. */
    CPU_HZ_MAX = 1000,
};

static sl_unwinder *unwinder;
static sigset_t mono_mask;

/* Until Mono knows what it is for, a GC may suspend it by a signal. */
void sl_unwind_thread_attach(void)
{
    if (mono_thread_info_current_unchecked())
        return;
    sl_malloc_arena_join();
    sl_block_avoid_malloc(false);
    sigset_t own_mask;
    pthread_sigmask(SIG_SETMASK, &mono_mask, &own_mask);
    mono_threads_attach_tools_thread();
    pthread_sigmask(SIG_SETMASK, &own_mask, NULL);
}

static void tick(uint64_t now_ns)
{
    sl_unwind_thread_attach();
    sl_mono_sampler_tick(unwinder, now_ns);
    sl_mono_timeline_unwind_triggers(unwinder);
}

static void finish(void)
{
    sl_unwind_thread_attach();
    sl_mono_sampler_stop(unwinder);
    sl_mono_timeline_unwind_triggers(unwinder);
}

static uint32_t find_rate(const sl_settings *settings)
{
    if (settings->time == SL_TIME_OFF || settings->hz < IDLE_HZ)
        return IDLE_HZ;
    return settings->time == SL_TIME_CPU && settings->hz > CPU_HZ_MAX ? CPU_HZ_MAX : settings->hz;
}

void sl_unwind_thread_prepare(void)
{
    pthread_sigmask(SIG_SETMASK, NULL, &mono_mask);
}

void sl_unwind_thread_start(void)
{
    static atomic_bool has_warned;
    unwinder = sl_unwinder_new();
    sl_ticker_job job = {sl_mono.recorder, find_rate(&sl_mono.settings), tick, finish, false};
    if (!unwinder || sl_ticker_start(&job) != 0)
        sl_mono_warn_once(&has_warned, "scribe",
                          "the process can't start one more thread, so GCs have no code and time "
                          "is not sampled");
}

void sl_unwind_thread_stop(void)
{
    sl_mono_wait(sl_ticker_stop);
}
