#include "adapters/mono/unwind_thread.h"

#include "adapters/common/ticker.h"
#include "adapters/mono/gc_timeline.h"
#include "adapters/mono/native_memory.h"
#include "adapters/mono/sampler.h"
#include "adapters/native/residency.h"

enum {
    IDLE_HZ = 10,
    /* No kernel fires a CPU timer more often. */
    CPU_HZ_MAX = 1000,
};

static sl_unwinder *unwinder;

/* Mono takes the GC's lock to say how much of its heap is used, so no GC's thread may ask. */
static void write_breakdown(bool is_last)
{
    if (!sl_breakdown_begin(sl_mono.recorder, is_last))
        return;
    sl_heap_census census = {(uint64_t)mono_gc_get_heap_size(),
                             .live = (uint64_t)mono_gc_get_used_size(), .is_last = is_last};
    sl_residency_add_to(&census);
    sl_breakdown_end(sl_mono.recorder, &census);
}

static void tick(uint64_t now_ns)
{
    sl_mono_attach_own_thread();
    sl_mono_sampler_tick(unwinder, now_ns);
    sl_mono_timeline_unwind_triggers(unwinder);
    sl_mono_native_memory_unwind(unwinder);
    write_breakdown(false);
}

static void finish(void)
{
    sl_mono_attach_own_thread();
    sl_mono_sampler_stop(unwinder);
    sl_mono_timeline_unwind_triggers(unwinder);
    sl_mono_native_memory_unwind(unwinder);
    write_breakdown(true);
}

static uint32_t find_rate(const sl_settings *settings)
{
    if (settings->time == SL_TIME_OFF || settings->hz < IDLE_HZ)
        return IDLE_HZ;
    return settings->time == SL_TIME_CPU && settings->hz > CPU_HZ_MAX ? CPU_HZ_MAX : settings->hz;
}

void sl_unwind_thread_start(void)
{
    unwinder = sl_unwinder_renew(unwinder);
    sl_ticker_task task = {sl_mono.recorder, find_rate(&sl_mono.settings), tick, finish, false};
    if (!unwinder || sl_ticker_start(&task) != 0)
        SL_MONO_WARN_ONCE("unwind thread",
                          "the process can't start one more thread, so GCs have no code and time "
                          "is not sampled");
}

void sl_unwind_thread_stop(void)
{
    sl_mono_wait(sl_ticker_stop);
}
