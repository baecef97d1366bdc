/* The entry point of libmono-profiler-slotlight.so, and Mono's own start and end. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "adapters/mono/collections.h"
#include "adapters/mono/control.h"
#include "adapters/mono/malloc_arena.h"
#include "adapters/mono/native_memory.h"
#include "adapters/mono/probes.h"
#include "adapters/mono/recording.h"
#include "adapters/mono/roots.h"
#include "adapters/mono/snapshots.h"
#include "adapters/mono/stacks.h"
#include "adapters/mono/threads.h"
#include "adapters/mono/unwind_thread.h"
#include "files/reporter.h"

/* ---- The end ---- */

/* Returns whether this call began the shutdown. */
static bool stop_threads(void)
{
    static atomic_bool has_begun_shutdown;
    if (sl_mono.is_forked_child || atomic_exchange(&has_begun_shutdown, true))
        return false;
    sl_mono_control_stop();
    sl_unwind_thread_stop();
    /* Shutting down runs every finalizer, and so frees what leaked objects hold. */
    sl_mono_native_memory_stop();
    sl_mono_collections_expect_closing();
    return true;
}

static void begin_shutdown(SL_UNUSED MonoProfiler *profiler)
{
    if (stop_threads() && sl_mono.settings.snapshot && sl_mono_is_recording())
        sl_mono_snapshots_take(sl_mono.recorder);
}

/* Sealing only now counts what the last finalizers made. */
static void end_shutdown(SL_UNUSED MonoProfiler *profiler)
{
    sl_mono_recording_seal();
}

/* After an unhandled exception nothing else runs. */
static void finish_at_exit(void)
{
    if (stop_threads() && sl_mono.settings.snapshot && sl_mono_is_recording())
        SL_MONO_WARN_ONCE("snapshot", "no snapshot was taken: Mono ended without shutting down");
    sl_mono_recording_seal();
    sl_reporter_write_at_exit(0);
}

/* Mono can't go on after a fork, and a child must leave the parent's file alone until its exec. */
static void note_fork(void)
{
    sl_mono.is_forked_child = true;
}

/* ---- The runtime's events ---- */

static void note_runtime(SL_UNUSED MonoProfiler *profiler)
{
    pthread_sigmask(SIG_SETMASK, NULL, &sl_mono.signal_mask);
    if (sl_mono.recorder) {
        sl_mono_stacks_warn_if_slow();
        sl_unwind_thread_start();
    }
    sl_mono_control_start();
}

static void note_domain(SL_UNUSED MonoProfiler *profiler, MonoDomain *domain)
{
    sl_sites_add_domain(domain);
}

static void note_unloading(SL_UNUSED MonoProfiler *profiler, MonoDomain *domain)
{
    if (sl_mono.is_forked_child)
        return;
    sl_sites_remove_domain(domain);
    sl_mono_collections_expect_unload(domain);
}

static void look_for_program(SL_UNUSED MonoProfiler *profiler, MonoImage *image)
{
    const char *path = mono_image_get_filename(image);
    if (!path || strstr(path, "/mscorlib.dll"))
        return;
    sl_mono.program = strdup(path);
    sl_recorder_describe(sl_mono.recorder, "program", sl_text_in_utf8(path));
    mono_profiler_set_image_loaded_callback(sl_mono.profiler, NULL);
}

/* ---- The start ---- */

/* "slotlight:alloc=sampled,output=app.slot" */
static bool apply_options(sl_settings *settings, const char *description)
{
    const char *colon = strchr(description, ':');
    char *options = strdup(colon ? colon + 1 : "");
    char *rest = options;
    bool are_fine = true;
    for (char *value = NULL; are_fine && (value = strsep(&rest, ","));) {
        const char *name = strsep(&value, "=");
        are_fine = !*name || sl_settings_set(settings, name, value ? value : "true");
    }
    free(options);
    return are_fine;
}

static const char *configure(sl_settings *settings, const char *description)
{
    if (!sl_settings_load(settings) || !apply_options(settings, description) ||
        !sl_settings_anchor_output(settings))
        return settings->error;
    return mono_gc_max_generation() == 0 ? "this Mono's collector is not SGen" : NULL;
}

/* Mono says these things only as they happen, and a later recording or snapshot needs them. */
static void follow_runtime(MonoProfilerHandle profiler)
{
    char *build = mono_get_runtime_build_info();
    snprintf(sl_mono.runtime, sizeof sl_mono.runtime, "mono %.*s", (int)strcspn(build, " "), build);
    mono_free(build);
    sl_sites_start();
    sl_mono_threads_start();
    if (sl_mono.settings.snapshot || sl_mono.settings.control)
        sl_roots_start();
    mono_profiler_set_runtime_initialized_callback(profiler, note_runtime);
    mono_profiler_set_runtime_shutdown_begin_callback(profiler, begin_shutdown);
    mono_profiler_set_runtime_shutdown_end_callback(profiler, end_shutdown);
    mono_profiler_set_domain_loaded_callback(profiler, note_domain);
    mono_profiler_set_domain_unloading_callback(profiler, note_unloading);
    mono_profiler_set_image_loaded_callback(profiler, look_for_program);
    pthread_atfork(NULL, NULL, note_fork);
    atexit(finish_at_exit);
}

static void start(const sl_settings *settings)
{
    sl_recorder_options options = sl_settings_recorder_options(settings);
    if (sl_settings_want_recording(settings, sl_probes_are_built()))
        sl_mono.recorder = sl_recorder_open(&options);
    if (!sl_mono.recorder && !settings->idle && !(settings->probes && sl_probes_are_built()))
        return;
    sl_malloc_arena_reserve();
    sl_mono.profiler = mono_profiler_create(NULL);
    /* It gives files and lines without --debug, and aborts if it is called twice. */
    if (!mono_debug_enabled())
        mono_debug_init(MONO_DEBUG_FORMAT_MONO);
    follow_runtime(sl_mono.profiler);
    if (sl_mono.recorder)
        sl_mono_recording_start();
    if (settings->probes || settings->idle)
        sl_mono_enable_allocations();
    sl_mono_probes_start();
}

__attribute__((visibility("default"))) void mono_profiler_init_slotlight(const char *description);

/* Under `slotlight run`, a command that asks for the profiler itself calls this twice. */
void mono_profiler_init_slotlight(const char *description)
{
    static bool was_called;
    if (was_called && strchr(description, ':'))
        sl_say("already recording, so --profile=%s is left out", description);
    if (was_called)
        return;
    was_called = true;
    const char *problem = configure(&sl_mono.settings, description);
    if (problem)
        sl_settings_decline(&sl_mono.settings, problem);
    else
        start(&sl_mono.settings);
}
