#include "adapters/mono/recording.h"

#include <unistd.h>

#include "adapters/common/poller.h"
#include "adapters/mono/allocations.h"
#include "adapters/mono/collections.h"
#include "adapters/mono/degraded_mode.h"
#include "adapters/mono/jit.h"
#include "adapters/mono/native_memory.h"
#include "adapters/mono/sampler.h"
#include "adapters/mono/snapshots.h"
#include "adapters/mono/stacks.h"
#include "adapters/mono/threads.h"
#include "adapters/mono/unwind_thread.h"

enum {
    /* The first may only finish a concurrent collection. */
    CLOSING_TRIES = 3,
    LEAVING_WAITS = 5000,
    LEAVING_WAIT_US = 1000,
};

/* A recording that has failed writes nothing more, but its parts run until they are stopped. */
static bool has_running_parts;

static void write_checkpoint(void)
{
    sl_recorder_checkpoint(sl_mono.recorder);
}

void sl_mono_recording_start(void)
{
    const sl_settings *settings = &sl_mono.settings;
    has_running_parts = true;
    sl_mono_describe(sl_mono.recorder);
    sl_reporter_begin(sl_settings_reporter_options(settings), sl_recorder_path(sl_mono.recorder));
    sl_mono_names_start();
    sl_mono_stacks_start();
    sl_mono_sampler_start();
    sl_mono_collections_start();
    if (settings->alloc != SL_ALLOC_OFF)
        sl_mono_allocations_start();
    if (sl_breakdown_begin(sl_mono.recorder, true))
        sl_breakdown_end(sl_mono.recorder, &(sl_heap_census){.is_first = true});
    sl_mono_native_memory_start();
    sl_poller_start(SL_POLL_CHECKPOINTS, write_checkpoint);
    if (settings->time != SL_TIME_OFF)
        sl_mono_jit_start();
    if (settings->snapshot_strings)
        SL_MONO_WARN_ONCE("strings", "Mono's snapshots keep no strings");
    if (sl_threshold_is_set(settings->snapshot_at))
        SL_MONO_WARN_ONCE("snapshot at",
                          "--snapshot-at takes no snapshot: Mono's needs a copy of the heap's "
                          "references, which could be what kills the process");
    if (settings->heap_map)
        SL_MONO_WARN_ONCE("heap map", "Mono has no heap map");
}

void sl_mono_recording_start_late(sl_recorder *recorder)
{
    sl_mono.recording++;
    sl_mono.recorder = recorder;
    sl_mono_threads_name_all();
    sl_mono_recording_start();
    sl_mono_stacks_warn_if_slow();
    sl_unwind_thread_start();
}

void sl_mono_recording_seal(void)
{
    if (sl_mono.is_forked_child || !sl_mono.recorder)
        return;
    if (sl_mono.settings.alloc != SL_ALLOC_OFF && !sl_mono_collections_have_closed())
        sl_recorder_warn(sl_mono.recorder, "exit",
                         "Mono ended with no last GC, as after an unhandled exception, so what is "
                         "live is known only as of an earlier one, if any");
    sl_degraded_mode_flush();
    sl_recorder_seal(sl_mono.recorder);
}

void sl_mono_recording_stop_early(void)
{
    if (sl_mono.settings.snapshot && sl_mono_is_recording())
        sl_mono_snapshots_take(sl_mono.recorder);
    sl_unwind_thread_stop();
    sl_mono_native_memory_stop();
    sl_mono_collections_expect_closing();
    for (int i = 0;
         i < CLOSING_TRIES && sl_mono_is_recording() && !sl_mono_collections_have_closed(); i++)
        mono_gc_collect(mono_gc_max_generation());
    sl_mono_recording_seal();
    sl_mono_collections_stop();
    sl_mono_allocations_stop();
    sl_mono_jit_stop();
    sl_poller_stop(SL_POLL_CHECKPOINTS);
    has_running_parts = false;
    sl_reporter_write_now();
}

/* The GC waits for any pause that is still being recorded, and shows the stop to every thread. */
static bool wait_for_threads_to_leave(void)
{
    mono_gc_collect(0);
    for (int i = 0; i < LEAVING_WAITS; i++) {
        if (!sl_mono_allocations_are_under_way() && !sl_mono_jit_is_writing())
            return true;
        usleep(LEAVING_WAIT_US);
    }
    return false;
}

bool sl_mono_recording_release(void)
{
    sl_recorder *recorder = sl_mono.recorder;
    if (!recorder)
        return true;
    if (has_running_parts)
        sl_mono_recording_stop_early();
    if (!wait_for_threads_to_leave())
        return false;
    sl_mono.recorder = NULL;
    sl_mono_threads_forget_names();
    sl_sites_forget();
    sl_recorder_close(recorder);
    return true;
}
