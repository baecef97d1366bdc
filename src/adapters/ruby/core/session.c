#include "adapters/ruby/core/session.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "adapters/ruby/core/activity.h"
#include "adapters/ruby/core/hooking.h"
#include "adapters/ruby/gc/collections.h"
#include "adapters/ruby/gc/page_occupancy.h"
#include "adapters/ruby/objects/allocations.h"
#include "adapters/ruby/objects/light.h"
#include "adapters/ruby/objects/missed_events.h"
#include "adapters/ruby/objects/object_sizer.h"
#include "adapters/ruby/objects/shared_buffers.h"
#include "adapters/ruby/probes/probing.h"
#include "adapters/ruby/snapshot/snapshots.h"
#include "adapters/ruby/stacks/stacks.h"
#include "adapters/ruby/stacks/threads.h"
#include "adapters/ruby/time/jit.h"
#include "adapters/ruby/time/sampler.h"
#include "adapters/ruby/time/thread_events.h"
#include "adapters/ruby/vm/heap.h"
#include "adapters/ruby/vm/names.h"
#include "adapters/ruby/vm/ractors.h"
#include "base/characters.h"
#include "files/reporter.h"

sl_session_state sl_session;

static pthread_mutex_t lock;
static char program[PATH_MAX];
static bool had_failed_before_fork;

static void create_lock(void)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&lock, &attributes);
    pthread_mutexattr_destroy(&attributes);
}

static void lock_if_parallel(void)
{
    if (sl_session.is_parallel)
        pthread_mutex_lock(&lock);
}

void sl_session_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

/* ---- The recorder ---- */

void sl_session_fail_for_memory(void)
{
    sl_recorder_fail(sl_session.recorder, strerror(ENOMEM));
}

void sl_session_describe(sl_recorder *recorder)
{
    char runtime[64];
    snprintf(runtime, sizeof runtime, "%s %s", ruby_engine, ruby_version);
    sl_recorder_describe(recorder, "runtime", sl_text_of_literal(runtime));
    sl_recorder_describe(recorder, "program", sl_text_of_literal(program));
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
    sl_session_describe(recorder);
    sl_reporter_begin(sl_settings_reporter_options(&sl_session.settings), sl_session.path);
    sl_collections_start();
    sl_gaps_start();
    sl_upkeep_start();
    if (!sl_allocations_start()) {
        sl_session_fail_for_memory();
        return;
    }
    sl_light_start();
    sl_sampler_start();
}

static void end_recorder(void)
{
    sl_light_stop();
    sl_sampler_stop();
    sl_allocations_stop();
    sl_recorder_close(sl_session.recorder);
    sl_session.recorder = NULL;
}

void sl_session_close_if_failed(void)
{
    lock_if_parallel();
    if (sl_session.recorder && !sl_session.is_busy && !sl_session.was_forked &&
        sl_recorder_has_failed(sl_session.recorder))
        end_recorder();
    sl_session_leave();
}

/* Only flags are set at fork, because `spawn` forks too and must not leave a file behind. This runs
 * before the recorder's own handler, which stops it. */
static void note_fork(void)
{
    create_lock();
    if (!sl_session.was_forked)
        had_failed_before_fork = sl_recorder_has_failed(sl_session.recorder);
    sl_session.was_forked = sl_session.recorder != NULL;
}

static void restart_if_forked(void)
{
    if (!sl_session.was_forked)
        return;
    sl_session.was_forked = false;
    end_recorder();
    sl_session.path[0] = '\0';
    if (!had_failed_before_fork)
        open_recorder();
    sl_session_close_if_failed();
}

bool sl_session_enter_carefully(void)
{
    if (!sl_session_enter_to_visit())
        return false;
    if (!sl_session.is_busy)
        return true;
    sl_session_leave();
    return false;
}

bool sl_session_is_recording(void)
{
    bool is_recording = sl_session_enter_to_visit();
    if (is_recording)
        sl_session_leave();
    return is_recording;
}

bool sl_session_enter_to_visit(void)
{
    lock_if_parallel();
    if (!sl_session.is_busy)
        restart_if_forked();
    if (sl_session.recorder && !sl_recorder_has_failed(sl_session.recorder))
        return true;
    sl_session_leave();
    return false;
}

/* ---- Start and stop ---- */

static const char *obstacle; /* why this Ruby can record nothing */
static bool has_other_ractors;

static void prepare_once(void)
{
    static bool is_prepared;
    if (is_prepared)
        return;
    is_prepared = true;
    create_lock();
    pthread_atfork(NULL, NULL, note_fork);
    sl_stacks_prepare();
    sl_text_prepare();
    obstacle = sl_upkeep_prepare() ? sl_heap_prepare() : "Ruby has no room for a postponed job";
    if (!obstacle)
        sl_collections_prepare();
}

void sl_session_prepare(void)
{
    prepare_once();
    sl_text name = sl_text_of_string(rb_gv_get("$0"));
    sl_print(program, sizeof program, "%.*s", (int)name.size, name.bytes);
    sl_probing_prepare();
    has_other_ractors = sl_ractors_others_running();
}

void sl_session_start(void)
{
    const char *refusal =
        has_other_ractors && !sl_hooking_can_bear_ractors() ? SL_RACTOR_CRASH : obstacle;
    sl_session.path[0] = '\0';
    if (refusal) {
        sl_settings_decline(&sl_session.settings, refusal);
        return;
    }
    sl_session.is_started = true;
    sl_activity_switch(SL_STATE_RUNNING);
    if (sl_session.settings.time != SL_TIME_OFF) {
        sl_sampler_prepare(has_other_ractors);
        sl_thread_events_add();
    }
    sl_session.has_ractors |= has_other_ractors;
    /* With no allocation hook, a new Ractor would go unnoticed. */
    sl_session.is_parallel |= has_other_ractors || !sl_session_counts_objects();
    sl_light_prepare();
    /* Hooks first, so that no other Ractor's allocation falls between the two. */
    sl_collections_join();
    sl_hooking_add();
    lock_if_parallel();
    open_recorder();
    sl_session_leave();
    if (sl_session_is_recording())
        sl_probing_start();
    else
        sl_session_stop();
}

bool sl_session_snapshot(VALUE prepared, bool with_strings)
{
    if (!sl_session_enter())
        return false;
    sl_recorder *recorder = sl_session.recorder;
    sl_thread_state activity = sl_activity_switch(SL_STATE_PROFILER);
    sl_shared_buffers_catch_up(true);
    /* No other Ractor runs, and the walk takes the VM's lock. */
    sl_session_leave();
    bool is_taken = sl_snapshots_take(recorder, prepared, with_strings);
    sl_activity_switch(activity);
    return is_taken;
}

static void size_survivors(void)
{
    bool is_alone = !sl_session.has_ractors || !sl_ractors_others_running();
    if (sl_session_enter()) {
        sl_thread_state activity = sl_activity_switch(SL_STATE_PROFILER);
        sl_upkeep_measure_all(is_alone);
        sl_activity_switch(activity);
        sl_gaps_report();
        sl_session_leave();
    }
}

void sl_session_settle(void)
{
    sl_hooking_tend();
    const sl_settings *settings = &sl_session.settings;
    if (!sl_session_is_recording() || (!sl_session_counts_objects() && !settings->snapshot))
        return;
    VALUE prepared = settings->snapshot ? sl_snapshots_prepare() : Qnil;
    if (settings->snapshot && NIL_P(prepared))
        sl_recorder_warn(sl_session.recorder, "snapshot",
                         "other Ractors were running, so it has no snapshot at its end");
    sl_collections_run_full(true);
    size_survivors();
    if (!NIL_P(prepared))
        sl_session_snapshot(prepared, settings->snapshot_strings);
}

static void finish_sampling(void)
{
    if (!sl_ledger_is_open())
        return;
    sl_jit_poll();
    if (sl_session_enter()) {
        sl_sampler_finish();
        sl_threads_refresh_all();
        sl_session_leave();
    }
}

void sl_session_stop(void)
{
    finish_sampling();
    lock_if_parallel();
    restart_if_forked();
    /* With no closing collection, this is the only word on how the process ended. */
    if (sl_session.recorder && !sl_session_counts_objects())
        sl_surveys_note_memory(true);
    if (sl_session.recorder)
        end_recorder();
    sl_session_leave();
    sl_hooking_remove();
    sl_light_release();
    sl_thread_events_remove();
    sl_probing_stop_unless_kept();
    sl_session.is_started = false;
}
