#include "adapters/mono/allocations.h"

#include <errno.h>

#include "adapters/mono/degraded_mode.h"
#include "adapters/mono/stacks.h"
#include "adapters/mono/threads.h"
#include "base/memo.h"
#include "base/os.h"

enum {
    SIZE_CLASSES = 64,
    /* Light mode counts about one object in the interval's number of these. */
    LIGHT_BYTES = 512,
};

typedef struct sl_allocation_caches {
    unsigned version;
    sl_name_id thread; /* a new thread takes over the caches of one that has ended */
    sl_memo origins;
    uint64_t until_counted[SIZE_CLASSES]; /* in light mode */
} caches;

static sl_name_id path_names[SL_ALLOCATION_PATHS];
static _Atomic sl_object_observer observer;
static atomic_bool counts;
static atomic_bool is_light;

static unsigned size_class_of(size_t size)
{
    return SIZE_CLASSES - 1 - (unsigned)__builtin_clzll(size | 1);
}

/* An object's chance follows its size, to a power of two, so that no big one is missed. */
static uint32_t odds_of(unsigned size_class)
{
    uint64_t odds = (uint64_t)sl_mono.settings.interval * LIGHT_BYTES >> size_class;
    return odds ? (uint32_t)odds : 1;
}

static uint64_t *countdown_for(sl_mutator *own, size_t size)
{
    return is_light ? &own->caches->until_counted[size_class_of(size)] : &own->until_counted;
}

SL_SLOW_PATH static bool open_thread_state(sl_mutator *own)
{
    own->lane = sl_lane_open(sl_mono.recorder);
    own->unwinder = sl_unwinder_renew(own->unwinder);
    if (!own->caches)
        own->caches = sl_os_pages_allocate(sizeof(caches));
    if (own->caches)
        sl_memo_close(&own->caches->origins);
    if (!own->lane || !own->unwinder || !own->caches || !sl_memo_open(&own->caches->origins)) {
        sl_mono_fail_for_memory();
        return false;
    }
    own->recording = sl_mono.recording;
    own->until_check = 0;
    own->until_counted = sl_lane_draw_gap(own->lane);
    for (unsigned size_class = 0; is_light && size_class < SIZE_CLASSES; size_class++)
        own->caches->until_counted[size_class] =
            sl_lane_draw_gap_at_odds(own->lane, odds_of(size_class));
    return true;
}

/* `odds` are 0 for the recording's interval. */
static sl_origin_id origin_of(sl_mutator *own, const sl_new_object *allocation, uint32_t odds)
{
    caches *cache = own->caches;
    unsigned version = sl_sites_version;
    if (SL_UNLIKELY(cache->version != version || cache->thread != own->name)) {
        sl_memo_clear(&cache->origins);
        cache->version = version;
        cache->thread = own->name;
    }
    MonoVTable *vtable = allocation->object->vtable;
    sl_mono_stacks_capture(own);
    sl_last_stack *stack = sl_unwinder_last(own->unwinder);
    sl_fingerprint print = sl_fingerprint_add(sl_last_stack_fingerprint(stack),
                                              (uint64_t)odds << 32 | allocation->path);
    sl_memo_key key = {(uintptr_t)vtable, print.first, (uint32_t)print.second};
    sl_origin_id id = sl_memo_get(&cache->origins, key);
    if (id)
        return id;
    sl_origin origin = {sl_last_stack_intern(stack), sl_mono_names_class(vtable), own->name,
                        path_names[allocation->path]};
    id = odds ? sl_lane_intern_at_odds(own->lane, &origin, odds)
              : sl_lane_intern(own->lane, &origin);
    sl_memo_put(&cache->origins, key, id);
    return id;
}

/* A GC can come at any call into Mono. It leaves the object in place, since this stack holds it. */
static void count(sl_mutator *own, const sl_new_object *allocation)
{
    if (allocation->path == SL_ALLOCATED_DEGRADED)
        sl_degraded_mode_count(allocation->size);
    uint64_t *countdown = countdown_for(own, allocation->size);
    if (--*countdown)
        return;
    uint32_t odds = is_light ? odds_of(size_class_of(allocation->size)) : 0;
    *countdown = odds ? sl_lane_draw_gap_at_odds(own->lane, odds) : sl_lane_draw_gap(own->lane);
    sl_lane_allocate_with_buffer(own->lane, origin_of(own, allocation, odds),
                                 (uintptr_t)allocation->object, allocation->size,
                                 allocation->tlab_bytes);
}

/* The thread says that it is busy before it looks at `counts`, so no new recording can start under
 * it. A fence here would slow every object, so the one who starts has a GC stop all threads. */
static void record(sl_mutator *own, const sl_new_object *allocation)
{
    if (own->is_busy) {
        /* Naming code can load a class, and so in theory run managed code. */
        SL_MONO_WARN_ONCE("nested",
                          "Mono made objects while Slotlight named code, and they are not counted");
        return;
    }
    atomic_store_explicit(&own->is_busy, true, memory_order_relaxed);
    atomic_signal_fence(memory_order_seq_cst);
    if (counts && (own->recording == sl_mono.recording || open_thread_state(own))) {
        atomic_store_explicit(&own->activity, SL_STATE_PROFILER, memory_order_relaxed);
        count(own, allocation);
        atomic_store_explicit(&own->activity, SL_STATE_RUNNING, memory_order_relaxed);
    }
    atomic_store_explicit(&own->is_busy, false, memory_order_release);
}

/* The probes and the recording share one look at the object, and so agree on it. */
__attribute__((noinline)) static void handle_slowly(MonoObject *object)
{
    int saved_errno = errno;
    sl_mutator *own = counts && sl_mono_is_recording() ? sl_mono_threads_own() : NULL;
    const sl_tlab *tlab = NULL;
    sl_new_object allocation = sl_allocation_path_find(object, own ? &own->tlab : &tlab);
    sl_object_observer observe = observer;
    if (SL_UNLIKELY(observe))
        observe(allocation);
    if (own)
        record(own, &allocation);
    errno = saved_errno;
}

/* When sampling, nearly every object ends here, with no call at all. */
static void note_allocation(SL_UNUSED MonoProfiler *profiler, MonoObject *object)
{
    sl_mutator *own = sl_own_mutator;
    uintptr_t address = (uintptr_t)object;
    const sl_tlab *tlab = own ? own->tlab : NULL;
    uint64_t *countdown = NULL;
    if (tlab && own->recording == sl_mono.recording && address >= tlab->start &&
        address < tlab->end && !observer)
        countdown = countdown_for(own, is_light ? sl_layout_size_of(object) : 0);
    if (countdown && *countdown > 1)
        --*countdown;
    else
        handle_slowly(object);
}

static void update_callback(void)
{
    mono_profiler_set_gc_allocation_callback(sl_mono.profiler,
                                             counts || observer ? note_allocation : NULL);
}

void sl_mono_allocations_observe(sl_object_observer wanted)
{
    if (atomic_exchange(&observer, wanted) != wanted)
        update_callback();
}

void sl_mono_allocations_stop(void)
{
    counts = false;
    update_callback();
}

bool sl_mono_allocations_are_under_way(void)
{
    for (const sl_mutator *mutator = sl_mutators_first(); mutator; mutator = mutator->next) {
        if (mutator->is_busy)
            return true;
    }
    return false;
}

void sl_mono_allocations_start(void)
{
    static const char *const names[SL_ALLOCATION_PATHS] = {"nursery", "large",    "pinned",
                                                           "mature",  "degraded", "old"};
    for (sl_allocation_path each = 0; each < SL_ALLOCATION_PATHS; each++)
        path_names[each] = sl_name_create(sl_mono.recorder, sl_text_in_utf8(names[each]));
    sl_degraded_mode_start(path_names[SL_ALLOCATED_DEGRADED]);
    is_light = sl_mono.settings.alloc == SL_ALLOC_LIGHT;
    counts = sl_mono_enable_allocations();
    if (!counts)
        sl_recorder_fail(sl_mono.recorder, "Mono was already running, and can't report objects");
    update_callback();
}
