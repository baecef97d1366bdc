#include "adapters/mono/control.h"

#include <pthread.h>
#include <stdio.h>

#include "adapters/common/control.h"
#include "adapters/mono/collections.h"
#include "adapters/mono/gc_timeline.h"
#include "adapters/mono/recording.h"
#include "adapters/mono/snapshots.h"

static pthread_mutex_t serving = PTHREAD_MUTEX_INITIALIZER;
static bool is_over;
static sl_settings given;

static bool read_status(sl_control_status *status, SL_UNUSED bool is_serving)
{
    *status = (sl_control_status){.is_recording = sl_mono_is_recording(),
                                  .alloc = sl_mono.settings.alloc,
                                  .time = sl_mono.settings.time};
    snprintf(status->runtime, sizeof status->runtime, "%s", sl_mono.runtime);
    if (sl_mono.recorder)
        snprintf(status->file, PATH_MAX, "%s", sl_recorder_path(sl_mono.recorder));
    return true;
}

static bool configure(sl_settings *settings)
{
    *settings = given;
    /* The first recording's --time is no default, since no later one can have it. */
    if (!given.idle)
        settings->time = SL_TIME_OFF;
    return true;
}

static const char *why_not_start(const sl_settings *settings)
{
    if (settings->alloc != SL_ALLOC_OFF && !sl_mono_enable_allocations())
        return "Mono can count objects later only if it was run with --idle, or counted them then";
    if (settings->time != SL_TIME_OFF)
        return "Mono's time can be sampled only from its start, so leave out --time";
    return NULL;
}

static bool start(sl_settings *settings, char file[PATH_MAX])
{
    const char *obstacle = why_not_start(settings);
    if (!obstacle && !sl_mono_recording_release())
        obstacle = "a thread is still inside the last recording; try again";
    if (obstacle) {
        sl_say("%s", obstacle);
        return false;
    }
    sl_recorder_options options = sl_settings_recorder_options(settings);
    sl_recorder *recorder = sl_recorder_open(&options);
    if (!recorder)
        return false;
    sl_mono.settings = *settings;
    sl_mono_recording_start_late(recorder);
    snprintf(file, PATH_MAX, "%s", sl_recorder_path(recorder));
    return sl_mono_is_recording();
}

static bool stop(char file[PATH_MAX])
{
    sl_mono_recording_stop_early();
    snprintf(file, PATH_MAX, "%s", sl_recorder_path(sl_mono.recorder));
    return true;
}

static bool take_snapshot(sl_recorder *recorder, char file[PATH_MAX])
{
    snprintf(file, PATH_MAX, "%s", sl_recorder_path(recorder));
    sl_mono_collections_listen(true);
    bool is_taken = sl_mono_snapshots_take(recorder);
    sl_mono_collections_listen(false);
    return is_taken;
}

static bool snapshot(sl_settings *settings, char file[PATH_MAX])
{
    if (settings->snapshot_strings)
        sl_say("Mono's snapshots keep no strings");
    if (!settings->has_output && sl_mono_is_recording())
        return take_snapshot(sl_mono.recorder, file);
    sl_recorder *recorder = sl_recorder_open(&(sl_recorder_options){
        sizeof(sl_recorder_options), settings->output, settings->run, .interval = SL_NO_OBJECTS});
    if (!recorder)
        return false;
    sl_mono_describe(recorder);
    bool is_taken = take_snapshot(recorder, file);
    return sl_recorder_close(recorder) == SL_OK && is_taken;
}

static void dispatch(void)
{
    pthread_mutex_lock(&serving);
    if (!is_over) {
        sl_mono_attach_own_thread();
        sl_mono_timeline_note_control_thread();
        sl_control_serve();
    }
    pthread_mutex_unlock(&serving);
}

static const sl_control_host host = {
    .read_status = read_status,
    .dispatch = dispatch,
    .why_late = "Mono is shutting down, or too busy; the request is withdrawn",
    .configure = configure,
    .start = start,
    .stop = stop,
    .snapshot = snapshot,
};

void sl_mono_control_start(void)
{
    given = sl_mono.settings;
    if (given.control)
        sl_control_listen(&host);
}

static void refuse_requests(void)
{
    pthread_mutex_lock(&serving);
    is_over = true;
    pthread_mutex_unlock(&serving);
}

void sl_mono_control_stop(void)
{
    sl_mono_wait(refuse_requests);
}
