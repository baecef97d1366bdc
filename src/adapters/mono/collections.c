#include "adapters/mono/collections.h"

#include <errno.h>

#include "adapters/mono/degraded_mode.h"
#include "adapters/mono/gc_timeline.h"
#include "adapters/mono/snapshots.h"
#include "adapters/mono/threads.h"
#include "adapters/native/lock.h"
#include "base/os.h"

static _Thread_local MonoDomain *unloading_domain;
static _Thread_local bool is_closing;

static atomic_bool has_started;
static atomic_bool wants_roots;

/* Under the GC's lock. */
static bool is_pause_recorded; /* a recording can start in the middle of one */
static sl_mono_pause notes;
static bool is_in_minor;
static uint64_t minor_start_ns;
static uint64_t major_start_ns;
static uint64_t mark_end_ns; /* 0 until the collection has been traced */
static bool has_missed_marking;
static atomic_bool has_closed;
static sl_thread_state activity_before;

static bool counts_objects(void)
{
    return sl_mono.settings.alloc != SL_ALLOC_OFF;
}

static void show_activity(sl_thread_state activity)
{
    if (sl_own_mutator)
        sl_own_mutator->activity = activity;
}

/* ---- While the world is stopped ---- */

static void trace(bool with_old, sl_tracer *tracer)
{
    uint64_t start_ns = sl_os_monotonic_ns();
    show_activity(SL_STATE_PROFILER);
    sl_recorder_trace(sl_mono.recorder, with_old, tracer);
    show_activity(SL_STATE_GC);
    notes.own_ns += sl_os_monotonic_ns() - start_ns;
}

/* SGen reports its roots when marking is over and nothing is swept or unpinned yet. No other
 * callback comes then, and after it a pinned object looks like a dead one. */
static void note_roots(SL_UNUSED MonoProfiler *profiler, uint64_t count,
                       const uint8_t *const *addresses, MonoObject *const *roots)
{
    sl_mono_snapshots_note_roots(count, addresses, roots);
    if (!is_pause_recorded || mark_end_ns || !counts_objects() || !sl_mono_is_recording())
        return;
    mark_end_ns = sl_os_monotonic_ns();
    for (uint64_t i = 0; i < count && !is_in_minor; i++)
        sl_layout_check_root(roots[i]);
    trace(!is_in_minor, is_in_minor ? sl_layout_trace_minor : sl_layout_trace_major);
}

static uintptr_t drop_if_unloaded(uintptr_t address, SL_UNUSED uint64_t size)
{
    MonoObject *object = (MonoObject *)address;
    bool is_readable = mono_gc_get_generation(object) == 0 || sl_layout_knows_old();
    return is_readable && mono_vtable_domain_internal(object->vtable) == unloading_domain ? 0
                                                                                          : address;
}

static void note_stop(void)
{
    if (unloading_domain && counts_objects())
        trace(true, drop_if_unloaded);
    unloading_domain = NULL;
}

static void note_start(bool is_major, bool is_concurrent)
{
    is_in_minor = !is_major;
    *(is_major ? &major_start_ns : &minor_start_ns) = sl_os_monotonic_ns();
    notes.starts_concurrent |= is_concurrent;
}

static void note_end(bool is_major, bool is_concurrent)
{
    has_missed_marking |= counts_objects() && !mark_end_ns;
    unsigned flags = (is_major ? SL_COLLECT_FULL : 0) |
                     (is_concurrent ? SL_COLLECT_CONCURRENT : 0) |
                     (is_closing && !is_concurrent ? SL_COLLECT_CLOSING : 0);
    if (notes.count < SL_COUNT_OF(notes.collections)) {
        notes.collections[notes.count++] =
            (sl_mono_collection){flags,
                                 is_major ? major_start_ns : minor_start_ns,
                                 mark_end_ns,
                                 sl_os_monotonic_ns(),
                                 {mono_gc_collection_count(0), mono_gc_collection_count(1)}};
    }
    if (flags & SL_COLLECT_CLOSING)
        has_closed = true;
    is_in_minor = false;
    mark_end_ns = 0;
}

/* ---- Before and after ---- */

static sl_fate judge(uintptr_t object, SL_UNUSED uint64_t *bytes)
{
    return mono_gc_get_generation((MonoObject *)object) == 0 ? SL_FATE_YOUNG : SL_FATE_OLD;
}

static void begin_pause(void)
{
    notes = (sl_mono_pause){.start = sl_moment_now(), .heap_bytes = {mono_gc_get_heap_size()}};
    activity_before = sl_own_mutator ? sl_own_mutator->activity : SL_STATE_RUNNING;
    show_activity(SL_STATE_GC);
    sl_mono.is_world_stopped = true;
    sl_malloc_note_freezing(true);
}

static void record_survivors(void)
{
    if (has_missed_marking)
        sl_recorder_fail(sl_mono.recorder, "this Mono does not say when its marking is over");
    sl_degraded_mode_flush();
    for (size_t i = 0; i < notes.count; i++)
        sl_recorder_collect(sl_mono.recorder, notes.collections[i].flags, judge);
    sl_mono_threads_retire_ended();
    if (counts_objects() && !sl_layout_knows_old())
        SL_MONO_WARN_ONCE("old generation",
                          "this Mono's old generation failed a self-test, so its objects all count "
                          "as alive, and the pinned, mature and degraded paths as \"old\"");
}

/* The other threads run again, and this one still has the GC's lock. */
static void finish_pause(void)
{
    show_activity(SL_STATE_PROFILER);
    if (notes.count > 0) {
        sl_mono_timeline_add(&notes);
        record_survivors();
        sl_recorder_note_memory(sl_mono.recorder, (uint64_t)notes.heap_bytes[1], is_closing);
    }
    show_activity(activity_before);
}

static void record_event(MonoProfilerGCEvent event, bool is_major, bool is_concurrent)
{
    if (event == MONO_GC_EVENT_PRE_STOP_WORLD) {
        begin_pause();
    } else if (event == MONO_GC_EVENT_POST_STOP_WORLD) {
        note_stop();
    } else if (event == MONO_GC_EVENT_START) {
        note_start(is_major, is_concurrent);
    } else if (event == MONO_GC_EVENT_END) {
        note_end(is_major, is_concurrent);
    } else if (event == MONO_GC_EVENT_POST_START_WORLD) {
        notes.end = sl_moment_now();
        notes.heap_bytes[1] = mono_gc_get_heap_size();
    } else if (event == MONO_GC_EVENT_POST_START_WORLD_UNLOCKED) {
        finish_pause();
    }
}

/* The flag means "concurrent" only at a collection's start and end. */
static void note_event(SL_UNUSED MonoProfiler *profiler, MonoProfilerGCEvent event,
                       uint32_t generation, int32_t flag)
{
    int saved_errno = errno;
    if (event == MONO_GC_EVENT_PRE_STOP_WORLD) {
        is_pause_recorded = has_started;
        /* Only between pauses: within one, SGen would report an earlier one's pinned objects, and
         * crash on those that have died. */
        mono_profiler_set_gc_roots_callback(sl_mono.profiler, wants_roots ? note_roots : NULL);
    }
    /* Also if the recording ended within the pause. */
    if (event == MONO_GC_EVENT_POST_START_WORLD) {
        sl_mono.is_world_stopped = false;
        sl_malloc_note_freezing(false);
    }
    if (is_pause_recorded && sl_mono_is_recording())
        record_event(event, generation > 0, flag);
    sl_mono_snapshots_note_event(event, generation > 0 && !flag);
    errno = saved_errno;
}

void sl_mono_collections_listen(bool for_snapshot)
{
    wants_roots =
        for_snapshot || (sl_mono_is_recording() && (counts_objects() || sl_mono.settings.snapshot));
    mono_profiler_set_gc_event_callback(sl_mono.profiler, note_event);
}

void sl_mono_collections_start(void)
{
    is_in_minor = has_missed_marking = false;
    has_closed = false;
    mark_end_ns = 0;
    /* A concurrent collection may be under way. */
    major_start_ns = sl_os_monotonic_ns();
    sl_mono_timeline_start();
    sl_mono_collections_listen(false);
    has_started = true;
}

void sl_mono_collections_stop(void)
{
    has_started = false;
    is_closing = false;
    sl_mono_collections_listen(false);
}

void sl_mono_collections_expect_unload(MonoDomain *domain)
{
    unloading_domain = domain;
}

void sl_mono_collections_expect_closing(void)
{
    is_closing = true;
}

bool sl_mono_collections_have_closed(void)
{
    return has_closed;
}
