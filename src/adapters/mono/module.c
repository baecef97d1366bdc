/* libmono-profiler-slotlight.so: the recording's start and end. */
#include "adapters/mono/module.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "adapters/mono/allocations.h"
#include "adapters/mono/collections.h"
#include "adapters/mono/control.h"
#include "adapters/mono/degraded_mode.h"
#include "adapters/mono/jit.h"
#include "adapters/mono/malloc_arena.h"
#include "adapters/mono/probes.h"
#include "adapters/mono/roots.h"
#include "adapters/mono/sampler.h"
#include "adapters/mono/snapshots.h"
#include "adapters/mono/stacks.h"
#include "adapters/mono/unwind_thread.h"
#include "files/reporter.h"

enum {
    /* The first may only finish a concurrent collection. */
    CLOSING_TRIES = 3,
    /* The unwind thread and the one that serves `ctl`. */
    THREADS_THAT_CALL_MONO = 2,
};

static atomic_bool has_begun_shutdown;
static char runtime[64];
static char *_Atomic program;

/* ---- The end ---- */

/* Returns whether this call began it. */
static bool stop_threads(void)
{
    if (sl_mono.is_forked_child || atomic_exchange(&has_begun_shutdown, true))
        return false;
    sl_mono_control_stop();
    sl_unwind_thread_stop();
    sl_mono_collections_expect_closing();
    return true;
}

static void begin_shutdown(MonoProfiler *unused)
{
    (void)unused;
    if (stop_threads() && sl_mono.settings.snapshot && sl_mono_is_recording())
        sl_mono_snapshots_take(sl_mono.recorder);
}

/* What the last finalizers made is counted too. */
static void seal(MonoProfiler *unused)
{
    (void)unused;
    if (sl_mono.is_forked_child || !sl_mono.recorder)
        return;
    if (sl_mono.settings.alloc != SL_ALLOC_OFF && !sl_mono_collections_have_closed())
        sl_recorder_warn(sl_mono.recorder, "exit",
                         "Mono ended with no last GC, as after an unhandled exception, so what is "
                         "live is known only as of an earlier one, if any");
    sl_degraded_mode_flush();
    sl_recorder_seal(sl_mono.recorder);
}

void sl_module_stop_early(void)
{
    if (sl_mono.settings.snapshot)
        sl_mono_snapshots_take(sl_mono.recorder);
    sl_unwind_thread_stop();
    sl_mono_collections_expect_closing();
    for (int i = 0; i < CLOSING_TRIES && !sl_mono_collections_have_closed(); i++)
        mono_gc_collect(mono_gc_max_generation());
    seal(NULL);
    sl_mono_collections_listen(false);
    if (!sl_mono_probes_want_objects)
        mono_profiler_set_gc_allocation_callback(sl_mono.profiler, NULL);
    sl_reporter_write_now();
}

/* After an unhandled exception nothing else runs. */
static void finish_at_exit(void)
{
    static atomic_bool has_warned;
    if (stop_threads() && sl_mono.settings.snapshot && sl_mono_is_recording())
        sl_mono_warn_once(&has_warned, "snapshot",
                          "no snapshot was taken: Mono ended without shutting down");
    seal(NULL);
    sl_reporter_write_at_exit(0);
}

/* Mono can't go on after a fork, and a child must leave the parent's file alone until its exec. */
static void note_fork(void)
{
    sl_mono.is_forked_child = true;
}

/* ---- The runtime's events ---- */

static void note_runtime(MonoProfiler *unused)
{
    (void)unused;
    sl_mono_stacks_note_runtime();
    sl_unwind_thread_prepare();
    if (sl_mono.recorder) {
        sl_mono_stacks_warn_if_slow();
        sl_unwind_thread_start();
    }
    sl_mono_control_start();
}

static void note_domain(MonoProfiler *unused, MonoDomain *domain)
{
    (void)unused;
    sl_sites_add_domain(domain);
}

static void note_unloading(MonoProfiler *unused, MonoDomain *domain)
{
    (void)unused;
    if (sl_mono.is_forked_child)
        return;
    sl_sites_remove_domain(domain);
    sl_mono_collections_expect_unload(domain);
}

static void look_for_program(MonoProfiler *unused, MonoImage *image)
{
    (void)unused;
    const char *path = mono_image_get_filename(image);
    if (!path || strstr(path, "/mscorlib.dll"))
        return;
    program = strdup(path);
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

static void learn_runtime(void)
{
    char *build = mono_get_runtime_build_info();
    snprintf(runtime, sizeof runtime, "mono %.*s", (int)strcspn(build, " "), build);
    mono_free(build);
}

const char *sl_module_runtime(void)
{
    return runtime;
}

void sl_module_describe(sl_recorder *recorder)
{
    sl_recorder_describe(recorder, "runtime", sl_text_in_utf8(runtime));
    if (program)
        sl_recorder_describe(recorder, "program", sl_text_in_utf8(program));
}

static void listen_to_runtime(MonoProfilerHandle profiler)
{
    mono_profiler_set_runtime_initialized_callback(profiler, note_runtime);
    mono_profiler_set_runtime_shutdown_begin_callback(profiler, begin_shutdown);
    mono_profiler_set_runtime_shutdown_end_callback(profiler, seal);
    mono_profiler_set_domain_loaded_callback(profiler, note_domain);
    mono_profiler_set_domain_unloading_callback(profiler, note_unloading);
    mono_profiler_set_image_loaded_callback(profiler, look_for_program);
    pthread_atfork(NULL, NULL, note_fork);
    atexit(finish_at_exit);
}

static void start_recording(const sl_settings *settings)
{
    static atomic_bool has_warned, has_warned_of_strings;
    sl_module_describe(sl_mono.recorder);
    sl_reporter_begin(sl_settings_reporter_options(settings), sl_recorder_path(sl_mono.recorder));
    sl_mono_stacks_start();
    sl_mono_sampler_start();
    sl_mono_collections_start();
    if (settings->alloc != SL_ALLOC_OFF)
        sl_mono_allocations_start();
    if (settings->time != SL_TIME_OFF)
        sl_mono_jit_start();
    if (settings->snapshot_strings)
        sl_mono_warn_once(&has_warned_of_strings, "strings", "Mono's snapshots keep no strings");
    if (settings->heap_map)
        sl_mono_warn_once(&has_warned, "heap map", "Mono has no heap map");
}

void sl_module_start_late(sl_recorder *recorder)
{
    sl_mono.recorder = recorder;
    sl_mutators_name_all();
    start_recording(&sl_mono.settings);
    sl_mono_stacks_warn_if_slow();
    sl_unwind_thread_start();
}

/* Mono says these things only as they happen, and a later recording or snapshot needs them. */
static void keep_track(const sl_settings *settings)
{
    learn_runtime();
    sl_sites_start();
    sl_mutators_start();
    if (settings->snapshot || settings->control)
        sl_roots_start();
    listen_to_runtime(sl_mono.profiler);
}

static void start(const sl_settings *settings)
{
    sl_recorder_options options = sl_settings_recorder_options(settings);
    if (sl_settings_want_recording(settings, sl_probes_are_built()))
        sl_mono.recorder = sl_recorder_open(&options);
    if (!sl_mono.recorder && !settings->idle && !(settings->probes && sl_probes_are_built()))
        return;
    sl_malloc_arena_reserve(THREADS_THAT_CALL_MONO);
    sl_mono.profiler = mono_profiler_create(NULL);
    /* It gives files and lines without --debug, and aborts if it is called twice. */
    if (!mono_debug_enabled())
        mono_debug_init(MONO_DEBUG_FORMAT_MONO);
    keep_track(settings);
    if (sl_mono.recorder)
        start_recording(settings);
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
