/* A recording's start and end, and what fork does to it. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/folder.h"
#include "base/message.h"
#include "config/settings.h"
#include "files/journal.h"
#include "files/reporter.h"
#include "recorder/heap_map.h"
#include "recorder/lane.h"
#include "recorder/metadata_cache.h"
#include "recorder/native_blocks.h"
#include "recorder/origins.h"
#include "recorder/page_occupancy.h"
#include "recorder/proportional_memory.h"
#include "recorder/recorder.h"
#include "recorder/requests.h"
#include "recorder/resident_memory.h"
#include "recorder/rotation.h"
#include "recorder/sharing.h"
#include "recorder/stack_storage.h"
#include "recorder/tally.h"
#include "recorder/timeline.h"

enum {
    /* A bigger `size` was never set, and must not be read up to. */
    OPTIONS_SIZE_MAX = 4096,
};

static sl_recorder *_Atomic all_recorders;
static atomic_bool was_forked;

/* ---- Handles ---- */

/* Parent and child share the file's mapping, so the child must write nothing. */
static void disown_all(void)
{
    was_forked = true;
    for (sl_recorder *recorder = all_recorders; recorder; recorder = recorder->handle.next)
        recorder->has_failed = recorder->is_inherited = true;
}

static void note_fork(void)
{
    for (sl_recorder *recorder = all_recorders; recorder; recorder = recorder->handle.next)
        sl_sharing_note_fork(recorder);
}

static void watch_forks(void)
{
    pthread_atfork(note_fork, NULL, disown_all);
}

/* It is all zeroes, and stopped. */
static sl_recorder *take_handle(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    sl_recorder *recorder = all_recorders;
    while (recorder && atomic_exchange(&recorder->handle.is_taken, true))
        recorder = recorder->handle.next;
    if (recorder) {
        memset(&recorder->is_open, 0, sizeof *recorder - offsetof(sl_recorder, is_open));
        return recorder;
    }
    recorder = calloc(1, sizeof *recorder);
    if (!recorder)
        return NULL;
    recorder->has_failed = recorder->handle.is_taken = true;
    while (!atomic_compare_exchange_weak(&all_recorders, &recorder->handle.next, recorder))
        continue;
    return recorder;
}

/* ---- The start ---- */

/*  | pid | parent's pid | start (Unix ns) | interval | */
static void emit_process(sl_recorder *recorder)
{
    const uint64_t fields[] = {(uint64_t)getpid(), (uint64_t)getppid(), sl_os_unix_ns(),
                               recorder->interval};
    sl_recorder_emit_numbers(recorder, SL_TAG_PROCESS, fields, SL_COUNT_OF(fields));
}

static void initialize(sl_recorder *recorder, const sl_recorder_options *options)
{
    /* Recursive, because the public calls use one another and a measurer can start a GC. */
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&recorder->lock, &attributes);
    pthread_mutexattr_destroy(&attributes);

    recorder->interval = options->interval == SL_NO_OBJECTS ? 0 : options->interval;
    recorder->max_stacks = options->max_stacks;
    recorder->start_ns = sl_os_monotonic_ns();
    recorder->last_activity_ns = recorder->start_ns;
    recorder->storage = sl_stack_storage_new();
    recorder->origins = sl_origins_new();
    recorder->survivors.young = SL_TRACKED_LIST_EMPTY;
    recorder->survivors.old = SL_TRACKED_LIST_EMPTY;
    sl_gc_timeline_start(&recorder->timeline);
    recorder->heap_map = sl_heap_map_new(options->heap_map_budget);
    recorder->pages = sl_page_sums_new();
    recorder->native = sl_native_blocks_new();
    recorder->requests = sl_request_sums_new();
    recorder->tallies = SL_VECTOR_OF(sl_tally);
    recorder->epochs.open = 1;
    recorder->proportional.was_forked = was_forked;
    sl_rotation_prepare(recorder, options);
    recorder->is_open = true;
    recorder->has_failed = false;
}

static int open_file(sl_sink *sink, const sl_recorder_options *options)
{
    sl_file_moves moves = {"", ""};
    int error = sl_output_claim(&sink->output, options->output, options->run, &moves);
    if (error)
        return error;
    sl_reporter_note_moves(&moves);
    if (moves.before_exec[0])
        sl_journal_add(options->journal, options->run, moves.before_exec);
    error = sl_sink_open(sink);
    if (error) {
        sl_output_discard(&sink->output);
        sl_sink_release(sink);
    }
    return error;
}

/* A caller that was built with an earlier header lacks the last members, and one that was built
 * with a later header may leave its new ones at 0. Returns what is missing, or NULL. */
static const char *copy_options(sl_recorder_options *copy, const sl_recorder_options *given)
{
    size_t size = given ? given->size : 0;
    *copy = (sl_recorder_options){0};
    if (size >= offsetof(sl_recorder_options, run) && size <= OPTIONS_SIZE_MAX)
        memcpy(copy, given, size < sizeof *copy ? size : sizeof *copy);
    if (!copy->output)
        return "options with a size and an output";
    for (size_t i = sizeof *copy; i < size; i++) {
        if (((const char *)given)[i])
            return "a later release for these options";
    }
    return copy->max_stacks > SL_MAX_STACKS_LIMIT ? "a smaller max_stacks" : NULL;
}

static sl_recorder_options add_defaults(sl_recorder_options options)
{
    options.run = options.run ? options.run : sl_os_random();
    options.interval = options.interval ? options.interval : 1;
    options.max_stacks = options.max_stacks ? options.max_stacks : SL_DEFAULT_MAX_STACKS;
    if (!options.heap_map_budget)
        options.heap_map_budget = SL_DEFAULT_HEAP_MAP_MEGABYTES * UINT64_C(1000000);
    return options;
}

/* So that a report does not advise what is set already. */
static void describe_tuning(sl_recorder *recorder)
{
    static const char *const keys[] = {SL_VARIABLE_PROPERTY "MALLOC_ARENA_MAX",
                                       SL_VARIABLE_PROPERTY "GLIBC_TUNABLES",
                                       SL_VARIABLE_PROPERTY "MONO_GC_PARAMS"};
    for (size_t i = 0; i < SL_COUNT_OF(keys); i++) {
        const char *value = getenv(keys[i] + strlen(SL_VARIABLE_PROPERTY));
        if (value)
            sl_recorder_describe(recorder, keys[i], sl_text_of(value));
    }
}

sl_recorder *sl_recorder_open(const sl_recorder_options *options)
{
    sl_recorder_options whole;
    const char *problem = copy_options(&whole, options);
    if (problem) {
        sl_say("sl_recorder_open needs %s; the program runs unprofiled", problem);
        return NULL;
    }
    whole = add_defaults(whole);
    sl_recorder *recorder = take_handle();
    int error = recorder ? open_file(&recorder->sink, &whole) : ENOMEM;
    if (error) {
        sl_say("cannot write %s: %s; the program runs unprofiled",
               recorder ? sl_recorder_path(recorder) : whole.output, sl_recorder_explain(error));
        sl_journal_decline(whole.journal);
        if (recorder)
            recorder->handle.is_taken = false;
        return NULL;
    }
    initialize(recorder, &whole);
    emit_process(recorder);
    sl_rotation_begin_first_piece(recorder);
    sl_recorder_describe(recorder, SL_OUTPUT_PROPERTY, sl_text_of(sl_path_name(whole.output)));
    describe_tuning(recorder);
    sl_resident_memory_write(recorder);
    sl_proportional_memory_open(recorder);
    sl_journal_add(whole.journal, whole.run, sl_recorder_path(recorder));
    return recorder;
}

/* The launcher writes the text report, since a library can't know where the command is. */
sl_recorder *sl_recorder_open_from_environment(void)
{
    sl_settings settings;
    bool is_loaded = sl_settings_load(&settings) && sl_settings_anchor_output(&settings);
    if (!is_loaded)
        sl_settings_decline(&settings, settings.error);
    if (!is_loaded || !sl_settings_want_recording(&settings, sl_probes_are_built()))
        return NULL;
    sl_recorder_options options = sl_settings_recorder_options(&settings);
    sl_recorder *recorder = sl_recorder_open(&options);
    if (recorder)
        sl_reporter_begin(sl_settings_reporter_options(&settings), sl_recorder_path(recorder));
    return recorder;
}

/* ---- The end ---- */

static void free_memory(sl_recorder *recorder)
{
    while (recorder->lanes)
        sl_lane_close(recorder->lanes);
    sl_tracked_list_free(&recorder->survivors.young, &recorder->pool);
    sl_tracked_list_free(&recorder->survivors.old, &recorder->pool);
    sl_chunk_pool_free(&recorder->pool);
    sl_vector_free(&recorder->tallies);
    free(recorder->snapshot);
    sl_metadata_cache_free(&recorder->metadata);
    sl_heap_map_free(&recorder->heap_map);
    sl_page_sums_free(&recorder->pages);
    sl_table_free(&recorder->native.live);
    sl_table_free(&recorder->requests.table);
    sl_table_free(&recorder->timeline.last_values);
    sl_sharing_free(recorder);
    sl_origins_free(&recorder->origins);
    sl_stack_storage_free(&recorder->storage);
    recorder->handle.is_taken = false;
}

sl_status sl_recorder_seal(sl_recorder *recorder)
{
    if (!recorder || !recorder->is_open || recorder->is_inherited)
        return sl_recorder_refusal(recorder);
    pthread_mutex_lock(&recorder->lock);
    if (recorder->is_in_callback) {
        sl_recorder_refuse(recorder, __func__);
        return SL_MISUSE;
    }
    if (!recorder->has_failed) {
        sl_lanes_tally(recorder);
        sl_tally_flush(recorder, 0);
        sl_gc_timeline_flush(recorder);
        sl_requests_flush(recorder);
        sl_sharing_finish(recorder);
        sl_proportional_memory_finish(recorder);
        sl_resident_memory_write(recorder);
        sl_recorder_encode_end(recorder, SL_END_COMPLETE);
        sl_recorder_emit(recorder, SL_TAG_END);
    }
    sl_status status = atomic_exchange(&recorder->has_failed, true) ? SL_STOPPED : SL_OK;
    sl_sink_trim(&recorder->sink);
    pthread_mutex_unlock(&recorder->lock);
    return status;
}

sl_status sl_recorder_close(sl_recorder *recorder)
{
    sl_status status = sl_recorder_seal(recorder);
    if (status == SL_MISUSE || !atomic_exchange(&recorder->is_open, false))
        return SL_MISUSE;
    sl_sink_release(&recorder->sink);
    sl_memory_status_close(&recorder->resident_memory.status);
    sl_proc_file_close(&recorder->proportional.file);
    /* A thread that fork left behind may have been changing a table. Leaking is then the safe way.
     */
    if (recorder->is_inherited && pthread_mutex_trylock(&recorder->lock) != 0)
        return status;
    if (recorder->is_inherited)
        pthread_mutex_unlock(&recorder->lock);
    free_memory(recorder);
    return status;
}
