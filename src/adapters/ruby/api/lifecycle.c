#include "adapters/ruby/api/lifecycle.h"

#include <pthread.h>
#include <stdio.h>

#include "adapters/ruby/api/control.h"
#include "adapters/ruby/core/hooks.h"
#include "adapters/ruby/core/jobs.h"
#include "adapters/ruby/core/title.h"
#include "adapters/ruby/gc/collections.h"
#include "adapters/ruby/gc/page_occupancy.h"
#include "adapters/ruby/gc/sharing.h"
#include "adapters/ruby/malloc/block_owners.h"
#include "adapters/ruby/malloc/native_memory.h"
#include "adapters/ruby/objects/allocations.h"
#include "adapters/ruby/objects/checkpoints.h"
#include "adapters/ruby/objects/light.h"
#include "adapters/ruby/objects/missed_events.h"
#include "adapters/ruby/objects/object_sizer.h"
#include "adapters/ruby/objects/shared_buffers.h"
#include "adapters/ruby/probes/probing.h"
#include "adapters/ruby/resident/census.h"
#include "adapters/ruby/snapshot/snapshot_at.h"
#include "adapters/ruby/snapshot/snapshots.h"
#include "adapters/ruby/stacks/loads.h"
#include "adapters/ruby/stacks/requests.h"
#include "adapters/ruby/stacks/stacks.h"
#include "adapters/ruby/stacks/threads.h"
#include "adapters/ruby/time/jit.h"
#include "adapters/ruby/time/sampler.h"
#include "adapters/ruby/time/thread_events.h"
#include "adapters/ruby/vm/heap.h"
#include "adapters/ruby/vm/names.h"
#include "adapters/ruby/vm/ractors.h"
#include "base/characters.h"

typedef void step(void);

/* What a feature does at each point in a recording's life. Any step may be NULL. */
typedef struct {
    step *prepare;    /* once in a process, before its first recording; it can raise */
    step *attach;     /* at a start, outside the session: adds hooks */
    step *open;       /* within the session, for each new recorder, and so in each child too */
    step *close;      /* within the session, before that recorder closes */
    step *detach;     /* at a stop, outside the session */
    step *after_fork; /* in the child's fork handler, with or without a recording: sets flags */
} feature;

/* They are attached and opened in this order, and closed and detached in the opposite one. */
static const feature features[] = {
    {.prepare = sl_title_prepare, .open = sl_title_open, .close = sl_title_close},
    {.prepare = sl_stacks_prepare},
    {.prepare = sl_vm_buffers_prepare, .attach = sl_shared_buffers_attach},
    {.prepare = sl_collections_prepare,
     .attach = sl_collections_attach,
     .open = sl_collections_open},
    {.prepare = sl_census_prepare},
    {.open = sl_missed_open},
    {.open = sl_sizer_open},
    {.open = sl_allocations_open, .close = sl_allocations_close},
    {.open = sl_requests_open},
    {.attach = sl_loads_attach, .open = sl_loads_open, .detach = sl_loads_detach},
    {.attach = sl_checkpoints_attach, .open = sl_checkpoints_open, .close = sl_checkpoints_close},
    {.attach = sl_light_attach, .open = sl_light_open, .close = sl_light_close},
    {.attach = sl_sampler_attach,
     .open = sl_sampler_open,
     .close = sl_sampler_close,
     .after_fork = sl_sampler_after_fork},
    {.attach = sl_native_memory_attach,
     .open = sl_native_memory_open,
     .close = sl_native_memory_close,
     .detach = sl_native_memory_detach},
    {.attach = sl_thread_events_attach, .detach = sl_thread_events_detach},
    {.attach = sl_probing_attach, .detach = sl_probing_detach, .after_fork = sl_probing_after_fork},
    {.after_fork = sl_ruby_control_after_fork},
    {.prepare = sl_ruby_sharing_prepare,
     .open = sl_ruby_sharing_open,
     .close = sl_ruby_sharing_close},
    {.attach = sl_snapshot_at_attach, .open = sl_snapshot_at_open, .close = sl_snapshot_at_close},
};

static const char *obstacle; /* why this Ruby can record nothing */
static char program[PATH_MAX];
static size_t open_features;
static bool had_failed_before_fork;

static void take(step *wanted)
{
    if (wanted)
        wanted();
}

/* ---- The recorder ---- */

void sl_lifecycle_describe(sl_recorder *recorder)
{
    char runtime[64];
    snprintf(runtime, sizeof runtime, "%s %s", ruby_engine, ruby_version);
    sl_recorder_describe(recorder, "runtime", sl_text_of_literal(runtime));
    sl_recorder_describe(recorder, "program", sl_text_of_literal(program));
    sl_title_describe(recorder, program);
}

static void open_recorder(void)
{
    sl_recorder_options options = sl_settings_recorder_options(&sl_session.settings);
    sl_recorder *recorder = sl_recorder_open(&options);
    sl_session.recorder = recorder;
    snprintf(sl_session.path, sizeof sl_session.path, "%s",
             recorder ? sl_recorder_path(recorder) : "");
    if (!recorder)
        return;
    sl_lifecycle_describe(recorder);
    sl_reporter_begin(sl_settings_reporter_options(&sl_session.settings), sl_session.path);
    while (open_features < SL_COUNT_OF(features) && !sl_recorder_has_failed(recorder))
        take(features[open_features++].open);
}

static void close_recorder(void)
{
    while (open_features > 0)
        take(features[--open_features].close);
    sl_recorder_close(sl_session.recorder);
    sl_session.recorder = NULL;
}

static void close_if_failed(void)
{
    sl_session_lock();
    if (sl_session.recorder && !sl_session.is_busy && !sl_session.was_forked &&
        sl_recorder_has_failed(sl_session.recorder))
        close_recorder();
    sl_session_leave();
}

/* ---- Fork ---- */

/* Only flags are set at fork, because `spawn` forks too and must not leave a file behind. This runs
 * before the recorder's own handler, which stops it. */
static void after_fork(void)
{
    sl_session_create_lock();
    if (!sl_session.was_forked)
        had_failed_before_fork = sl_recorder_has_failed(sl_session.recorder);
    sl_session.was_forked = sl_session.recorder != NULL;
    sl_jobs_after_fork();
    /* A child that neither allocates nor collects has no other event. */
    if (sl_session.was_forked)
        sl_job_request(SL_JOB_RECORDING);
    for (size_t i = 0; i < SL_COUNT_OF(features); i++)
        take(features[i].after_fork);
}

static void reopen_in_child(void)
{
    sl_session.was_forked = false;
    if (!had_failed_before_fork)
        sl_ruby_sharing_inherit();
    close_recorder();
    sl_session.path[0] = '\0';
    if (!had_failed_before_fork)
        open_recorder();
    close_if_failed();
}

/* ---- Events ---- */

static bool survives_ractors(void)
{
    return sl_session_counts_objects() ? !SL_RACTORS_CRASH_ALLOCATION_HOOK
                                       : !SL_RACTORS_CRASH_HOOKS;
}

static void meet_ractor(void)
{
    if (!SL_RACTORS_CRASH_HOOKS)
        sl_session.has_ractors = sl_session.is_parallel = true;
    if (survives_ractors())
        return;
    if (sl_session_enter()) {
        sl_recorder_fail(sl_session.recorder, SL_RACTOR_CRASH);
        sl_session_leave();
    }
    close_if_failed();
    sl_job_request(SL_JOB_RECORDING);
}

static void on_gap(SL_UNUSED sl_subscriber *self, sl_gap gap)
{
    if (gap == SL_GAP_RACTOR)
        meet_ractor();
    else if (gap == SL_GAP_FULL_STACK)
        sl_missed_note_deep_stack();
}

static sl_subscriber subscriber = {
    .on_event = sl_collections_on_event,
    .on_object = sl_allocations_on_object,
    .on_gap = on_gap,
    .on_mark = sl_collections_on_mark,
    .on_compact = sl_collections_on_compact,
};

/* Before 3.3 the allocation hook is on in any case. */
static void subscribe(void)
{
    bool wants_objects =
        (sl_session_counts_objects() && !sl_light_is_unwatched()) || SL_RACTORS_CRASH_HOOKS;
    sl_hooks_subscribe(&subscriber, SL_GC_EVENTS | (wants_objects ? SL_OBJECT_EVENT : 0));
}

void sl_lifecycle_resubscribe(void)
{
    if (sl_session_is_recording())
        subscribe();
}

static void unsubscribe_if_failed(void)
{
    if (!sl_ractors_in_main())
        return;
    close_if_failed();
    if (!sl_session.recorder)
        sl_hooks_unsubscribe(&subscriber);
}

static void run_job(void)
{
    sl_thread_state activity = sl_gvl_activity_switch(SL_STATE_PROFILER);
    unsubscribe_if_failed();
    if (!sl_hooks_are_suspended() && sl_session_enter()) {
        if (sl_sizer_measure_what_is_due())
            sl_missed_report_outside_hook();
        bool has_turned = sl_light_turn();
        sl_ruby_sharing_poll();
        sl_session_leave();
        if (has_turned)
            subscribe();
        sl_native_memory_poll();
        sl_census_take(SL_CENSUS_IF_DUE);
    }
    sl_gvl_activity_switch(activity);
}

/* ---- Start and stop ---- */

void sl_lifecycle_load(void)
{
    if (!sl_jobs_prepare())
        obstacle = "Ruby has no room for a postponed job";
    sl_job_define(SL_JOB_RECORDING, run_job);
    sl_hooks_prepare();
    sl_session_create_lock();
    sl_session.reopen = reopen_in_child;
    pthread_atfork(sl_ruby_control_lock, sl_ruby_control_unlock, after_fork);
}

static void prepare_once(void)
{
    static bool is_prepared;
    if (is_prepared)
        return;
    is_prepared = true;
    sl_text_prepare();
    obstacle = obstacle ? obstacle : sl_heap_prepare();
    for (size_t i = 0; !obstacle && i < SL_COUNT_OF(features); i++)
        take(features[i].prepare);
}

void sl_lifecycle_prepare(void)
{
    prepare_once();
    sl_text name = sl_text_of_string(rb_gv_get("$0"));
    sl_print(program, sizeof program, "%.*s", (int)name.size, name.bytes);
}

void sl_lifecycle_start(void)
{
    const sl_settings *settings = &sl_session.settings;
    const char *refusal =
        sl_ractors_others_running() && !survives_ractors() ? SL_RACTOR_CRASH : obstacle;
    sl_session.path[0] = '\0';
    if (refusal) {
        sl_settings_decline(settings, refusal);
        return;
    }
    sl_session.is_started = true;
    sl_gvl_activity_switch(SL_STATE_RUNNING);
    /* With no allocation hook, a new Ractor would go unnoticed. */
    sl_session.is_parallel |= !sl_session_counts_objects();
    subscriber.watches_ractors =
        settings->alloc == SL_ALLOC_LIGHT || (settings->heap_map && SL_RACTORS_RUN_IN_SWEEPS);
    for (size_t i = 0; i < SL_COUNT_OF(features); i++)
        take(features[i].attach);
    /* Hooks first, so that no other Ractor's allocation falls between the two. */
    subscribe();
    sl_session_lock();
    open_recorder();
    sl_session_leave();
    if (!sl_session_is_recording())
        sl_lifecycle_stop();
    else
        sl_census_take(SL_CENSUS_FIRST);
}

bool sl_lifecycle_snapshot(VALUE prepared, bool with_strings)
{
    if (!sl_session_enter())
        return false;
    sl_recorder *recorder = sl_session.recorder;
    sl_thread_state activity = sl_gvl_activity_switch(SL_STATE_PROFILER);
    sl_shared_buffers_catch_up(true);
    /* No other Ractor runs, and the walk takes the VM's lock. */
    sl_session_leave();
    bool is_taken = sl_snapshots_take(recorder, prepared, with_strings);
    sl_gvl_activity_switch(activity);
    return is_taken;
}

static void size_survivors(void)
{
    bool is_alone = !sl_ractors_others_running();
    if (sl_session_enter()) {
        sl_thread_state activity = sl_gvl_activity_switch(SL_STATE_PROFILER);
        sl_sizer_measure_all(is_alone);
        sl_gvl_activity_switch(activity);
        sl_missed_report();
        sl_session_leave();
    }
}

static void run_closing_collection(const sl_settings *settings)
{
    sl_hooks_repair();
    VALUE prepared = settings->snapshot ? sl_snapshots_prepare() : Qnil;
    if (settings->snapshot && NIL_P(prepared))
        sl_recorder_warn(sl_session.recorder, "snapshot",
                         "other Ractors were running, so it has no snapshot at its end");
    sl_collections_run_full(true);
    size_survivors();
    sl_block_owners_ask_extensions(true);
    if (!NIL_P(prepared))
        sl_lifecycle_snapshot(prepared, settings->snapshot_strings);
}

void sl_lifecycle_collect_last(void)
{
    const sl_settings *settings = &sl_session.settings;
    if (!sl_session_is_recording())
        return;
    if (sl_session_counts_objects() || settings->snapshot || settings->native)
        run_closing_collection(settings);
    sl_census_take(SL_CENSUS_LAST);
}

static void finish_sampling(void)
{
    if (!sl_thread_samples_is_open())
        return;
    sl_jit_poll();
    if (sl_session_enter()) {
        sl_sampler_finish();
        sl_threads_refresh_all();
        sl_session_leave();
    }
}

void sl_lifecycle_stop(void)
{
    finish_sampling();
    sl_session_lock();
    if (sl_session.was_forked)
        reopen_in_child();
    /* With no closing collection, this is the only word on how the process ended. */
    if (sl_session.recorder && !sl_session_counts_objects())
        sl_page_occupancy_note_memory(true);
    if (sl_session.recorder)
        close_recorder();
    sl_session_leave();
    sl_hooks_unsubscribe(&subscriber);
    for (size_t i = SL_COUNT_OF(features); i > 0; i--)
        take(features[i - 1].detach);
    sl_session.is_started = false;
}
