#include "adapters/mono/probes.h"

#include <errno.h>

#include "adapters/common/poller.h"
#include "adapters/mono/allocations.h"
#include "adapters/mono/names.h"
#include "base/characters.h"
#include "base/os.h"
#include "base/table.h"

enum {
    OBJECT_PROBES = SL_PROBE_OBJECT_ALLOCATE | SL_PROBE_TLAB | SL_PROBE_PLACE_NURSERY |
                    SL_PROBE_PLACE_LARGE | SL_PROBE_PLACE_PINNED | SL_PROBE_PLACE_MATURE |
                    SL_PROBE_PLACE_DEGRADED,
    THREAD_NAME_MAX = 128,
};

/* ---- Objects ---- */

static int32_t locate_first_managed(MonoMethod *method, int32_t offset, SL_UNUSED int32_t il_offset,
                                    int32_t is_managed, void *location)
{
    if (is_managed)
        *(void **)location = sl_mono_names_locate(method, (uint32_t)offset, mono_domain_get());
    return is_managed;
}

static void fire_with_site(const char *class_name)
{
    MonoDebugSourceLocation *location = NULL;
    if (mono_domain_get())
        mono_stack_walk_no_il(locate_first_managed, &location);
    const char *file = location ? location->source_file : NULL;
    sl_probe_object(class_name, file, file ? (int)location->row : 0);
    mono_debug_free_source_location(location);
}

static void fire_for_object(sl_new_object allocation)
{
    static const sl_probe places[SL_ALLOCATION_PATHS] = {
        [SL_ALLOCATED_NURSERY] = SL_PROBE_PLACE_NURSERY,
        [SL_ALLOCATED_LARGE] = SL_PROBE_PLACE_LARGE,
        [SL_ALLOCATED_PINNED] = SL_PROBE_PLACE_PINNED,
        [SL_ALLOCATED_MATURE] = SL_PROBE_PLACE_MATURE,
        [SL_ALLOCATED_DEGRADED] = SL_PROBE_PLACE_DEGRADED,
    };
    sl_probe place = places[allocation.path];
    if (allocation.tlab_bytes)
        sl_probe_tlab((uintptr_t)allocation.object, allocation.tlab_bytes);
    unsigned traced = sl_probes_traced(place | SL_PROBE_OBJECT_ALLOCATE);
    if (!traced)
        return;
    char *class_name = sl_mono_names_format_class(allocation.object->vtable);
    if (traced & place)
        sl_probe_place(place, (uintptr_t)allocation.object, allocation.size, class_name);
    if (traced & SL_PROBE_OBJECT_ALLOCATE)
        fire_with_site(class_name);
    mono_free(class_name);
}

static void look_for_tracers(void)
{
    sl_mono_allocations_observe(sl_probes_traced(OBJECT_PROBES) ? fire_for_object : NULL);
}

/* Mono is about to free the handles. */
static void note_shutdown(SL_UNUSED MonoProfiler *profiler)
{
    sl_poller_stop(SL_POLL_TRACERS);
}

/* ---- Collections and the JIT ---- */

static void note_collection(SL_UNUSED MonoProfiler *profiler, MonoProfilerGCEvent event,
                            uint32_t generation, SL_UNUSED int32_t flag)
{
    if (event == MONO_GC_EVENT_START || event == MONO_GC_EVENT_END)
        sl_probe_gc(event == MONO_GC_EVENT_START ? SL_PROBE_GC_BEGIN : SL_PROBE_GC_END,
                    generation > 0);
    else if (event == MONO_GC_EVENT_PRE_STOP_WORLD)
        sl_probe_pause(SL_PROBE_PAUSE_BEGIN);
    else if (event == MONO_GC_EVENT_POST_START_WORLD)
        sl_probe_pause(SL_PROBE_PAUSE_END);
}

static void fire_for_method(sl_probe probe, MonoMethod *method)
{
    char name[SL_METHOD_NAME_MAX];
    if (!sl_probes_traced(probe))
        return;
    int saved_errno = errno;
    sl_mono_names_format_method(method, name);
    sl_probe_jit(probe, name);
    errno = saved_errno;
}

static void note_compiling(SL_UNUSED MonoProfiler *profiler, MonoMethod *method)
{
    fire_for_method(SL_PROBE_JIT_BEGIN, method);
}

static void note_failure(SL_UNUSED MonoProfiler *profiler, MonoMethod *method)
{
    fire_for_method(SL_PROBE_JIT_END, method);
}

static void note_compiled(SL_UNUSED MonoProfiler *profiler, MonoMethod *method,
                          SL_UNUSED MonoJitInfo *code)
{
    fire_for_method(SL_PROBE_JIT_END, method);
}

/* ---- Threads ---- */

/* Mono can't be asked for the name of a thread that is stopping, so names are kept as they are
 * given. */
typedef struct {
    uintptr_t pthread;
    char name[THREAD_NAME_MAX];
} named_thread;

static pthread_mutex_t names_lock = PTHREAD_MUTEX_INITIALIZER;
static sl_table names;

static void note_name(SL_UNUSED MonoProfiler *profiler, uintptr_t pthread, const char *name)
{
    pthread_mutex_lock(&names_lock);
    named_thread *thread = sl_table_intern_entry(&names, &pthread);
    if (thread)
        sl_print(thread->name, THREAD_NAME_MAX, "%s", name);
    pthread_mutex_unlock(&names_lock);
}

static void note_start(SL_UNUSED MonoProfiler *profiler, SL_UNUSED uintptr_t pthread)
{
    if (!sl_probes_traced(SL_PROBE_THREAD_START))
        return;
    char *name = mono_thread_get_name_utf8(mono_thread_current());
    sl_probe_thread(SL_PROBE_THREAD_START, name, sl_os_thread_id());
    mono_free(name);
}

static void note_stop(SL_UNUSED MonoProfiler *profiler, uintptr_t pthread)
{
    named_thread thread = {0};
    pthread_mutex_lock(&names_lock);
    uint32_t id = sl_table_find(&names, &pthread);
    if (id) {
        thread = *(named_thread *)sl_table_entry(&names, id);
        sl_table_remove(&names, id);
    }
    pthread_mutex_unlock(&names_lock);
    sl_probe_thread(SL_PROBE_THREAD_STOP, id ? thread.name : NULL, sl_os_thread_id());
}

/* A handle has one callback for each event, so these take one of their own. */
void sl_mono_probes_start(void)
{
    if (!sl_probes_are_built())
        return;
    names = SL_TABLE_OF(named_thread, uintptr_t);
    MonoProfilerHandle handle = mono_profiler_create(NULL);
    mono_profiler_set_gc_event_callback(handle, note_collection);
    mono_profiler_set_jit_begin_callback(handle, note_compiling);
    mono_profiler_set_jit_failed_callback(handle, note_failure);
    mono_profiler_set_jit_done_callback(handle, note_compiled);
    mono_profiler_set_thread_name_callback(handle, note_name);
    mono_profiler_set_thread_started_callback(handle, note_start);
    mono_profiler_set_thread_stopping_callback(handle, note_stop);
    mono_profiler_set_runtime_shutdown_end_callback(handle, note_shutdown);
    look_for_tracers();
    sl_poller_start(SL_POLL_TRACERS, look_for_tracers);
}
