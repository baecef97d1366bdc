#include "adapters/ruby/gc/collections.h"

#include "adapters/ruby/core/jobs.h"
#include "adapters/ruby/core/session.h"
#include "adapters/ruby/gc/heap_frames.h"
#include "adapters/ruby/gc/page_occupancy.h"
#include "adapters/ruby/gc/sharing.h"
#include "adapters/ruby/gc/timeline.h"
#include "adapters/ruby/malloc/block_owners.h"
#include "adapters/ruby/objects/allocations.h"
#include "adapters/ruby/objects/missed_events.h"
#include "adapters/ruby/objects/object_sizer.h"
#include "adapters/ruby/objects/shared_buffers.h"
#include "adapters/ruby/vm/heap.h"
#include "base/os.h"

enum {
    /* What may be held back over hidden collections before that would bloat the program. */
    HELD_OBJECTS_MAX = 5000000,
    STACK_WORDS_TO_WIPE = 2048,
};

static bool is_closing;
static bool has_marked_in_step;
static bool has_moved_in_step;
static size_t last_visible_start;
static uint64_t full_collections_at_start;
static uint64_t seen_at_last_sweep;
static size_t last_recorded_start;
static uint64_t step_start_ns;
static uint64_t own_ns_in_step;
static sl_thread_state activity_before_step;

void sl_collections_attach(void)
{
    is_closing = false;
    last_visible_start = rb_gc_count();
    full_collections_at_start = UINT64_MAX;
}

void sl_collections_open(void)
{
    last_recorded_start = SIZE_MAX;
    sl_ruby_timeline_open();
    sl_heap_frames_reset();
    seen_at_last_sweep = sl_allocations_seen();
    sl_page_occupancy_note_memory(true);
}

/* The dead are still whole here, and the sweep that frees them has not begun. */
__attribute__((flatten)) static sl_fate judge(uintptr_t object, uint64_t *bytes)
{
    sl_fate fate = sl_heap_fate(object);
    if (fate == SL_FATE_DEAD)
        *bytes = sl_heap_size(object);
    return fate;
}

/* Ruby counts a full collection after its start event. Without that event, assume the worst. */
static bool is_full(void)
{
    return last_visible_start != rb_gc_count() ||
           sl_heap_full_collections() != full_collections_at_start;
}

/* A cycle whose start was not recorded has no place in the timeline. */
static bool is_in_timeline(void)
{
    return last_recorded_start == rb_gc_count();
}

static void sweep(void)
{
    sl_ruby_sharing_after_marking(is_full(), is_closing);
    sl_allocations_sweep(is_full());
    unsigned flags = (is_full() ? SL_COLLECT_FULL : 0) | (is_closing ? SL_COLLECT_CLOSING : 0);
    sl_recorder_collect(sl_session.recorder, flags, judge);
    seen_at_last_sweep = sl_allocations_seen();
    has_marked_in_step = true;
    sl_page_occupancy_note_memory(is_closing);
    if (is_full() && is_in_timeline())
        sl_page_occupancy_after_marking(is_closing || sl_session.settings.heap_map);
    sl_block_owners_after_marking(is_closing);
    sl_missed_report();
    sl_sizer_after_collection();
}

static void record_event(rb_event_flag_t kind, rb_trace_arg_t *event)
{
    if (kind == RUBY_INTERNAL_EVENT_GC_EXIT) {
        if (is_in_timeline())
            sl_cycle_pause(sl_session.recorder, step_start_ns, sl_os_monotonic_ns(),
                           own_ns_in_step);
        return;
    }
    uint64_t start_ns = sl_os_monotonic_ns();
    bool ends_marking = kind == RUBY_INTERNAL_EVENT_GC_END_MARK;
    sl_phase phase = ends_marking ? SL_PHASE_MARK_END : SL_PHASE_SWEEP_END;
    if (kind == RUBY_INTERNAL_EVENT_GC_ENTER) {
        sl_heap_frames_expect_start();
    } else if (kind == RUBY_INTERNAL_EVENT_GC_START) {
        last_recorded_start = rb_gc_count();
        sl_ruby_timeline_begin(event, is_closing);
        sl_ruby_sharing_at_start();
        sl_heap_frames_take(SL_PHASE_START, false);
    } else if (is_in_timeline()) {
        sl_ruby_timeline_reach(phase, is_full());
        sl_heap_frames_take(phase, is_full());
    }
    if (ends_marking && !sl_recorder_has_failed(sl_session.recorder))
        sweep();
    if (kind == RUBY_INTERNAL_EVENT_GC_END_SWEEP && has_marked_in_step && has_moved_in_step)
        sl_page_occupancy_after_compaction();
    if (kind == RUBY_INTERNAL_EVENT_GC_END_SWEEP && has_moved_in_step)
        sl_ruby_sharing_look(SL_SHARING_MOVED);
    own_ns_in_step += sl_os_monotonic_ns() - start_ns;
}

void sl_collections_on_event(SL_UNUSED sl_subscriber *self, rb_event_flag_t kind,
                             rb_trace_arg_t *event)
{
    if (kind == RUBY_INTERNAL_EVENT_GC_START) {
        last_visible_start = rb_gc_count();
        full_collections_at_start = sl_heap_full_collections();
    }
    sl_thread_state activity = sl_gvl_activity_switch(SL_STATE_PROFILER);
    if (kind == RUBY_INTERNAL_EVENT_GC_ENTER) {
        activity_before_step = activity;
        step_start_ns = sl_os_monotonic_ns();
        own_ns_in_step = 0;
        has_marked_in_step = has_moved_in_step = false;
    }
    if ((kind != RUBY_INTERNAL_EVENT_GC_ENTER || sl_session.settings.heap_map) &&
        sl_session_enter()) {
        record_event(kind, event);
        sl_session_leave();
    }
    if (kind == RUBY_INTERNAL_EVENT_GC_EXIT)
        sl_gvl_activity_switch(activity_before_step);
    else if (!is_closing)
        sl_gvl_activity_switch(SL_STATE_GC);
}

static uintptr_t hold(uintptr_t object)
{
    rb_gc_mark_movable(object);
    return object;
}

static uintptr_t follow(uintptr_t object)
{
    return rb_gc_location(object);
}

/* A minor collection can't free the old, and there may be millions of them. */
static void hold_tracked(void)
{
    static size_t collection;
    static uint64_t full_collections_before;
    static bool frees_old;
    if (collection != rb_gc_count())
        frees_old = sl_heap_full_collections() != full_collections_before;
    collection = rb_gc_count();
    full_collections_before = sl_heap_full_collections();
    sl_recorder_visit(sl_session.recorder, frees_old, hold);
    sl_allocations_visit(hold);
}

/* Missing a marking's end would leave every pointer dangling, so tracked objects live through it.
 */
void sl_collections_on_mark(SL_UNUSED sl_subscriber *self, bool is_hidden)
{
    sl_shared_buffers_before_sweep();
    sl_missed_before_compaction();
    if ((!is_hidden && !sl_session.is_busy) || !sl_session_enter_to_visit())
        return;
    sl_missed_note_hidden_collection();
    if (sl_allocations_seen() - seen_at_last_sweep > HELD_OBJECTS_MAX)
        sl_recorder_fail(sl_session.recorder, "another tracer or Ractor hides every collection");
    else
        hold_tracked();
    sl_job_request(SL_JOB_RECORDING);
    sl_session_leave();
}

void sl_collections_on_compact(SL_UNUSED sl_subscriber *self)
{
    if (!sl_session_enter_to_visit())
        return;
    has_moved_in_step = true;
    sl_recorder_visit(sl_session.recorder, true, follow);
    sl_allocations_visit(follow);
    sl_missed_after_compaction();
    sl_session_leave();
}

void sl_collections_prepare(void)
{
    sl_ruby_timeline_prepare();
    sl_heap_frames_prepare();
    sl_page_occupancy_prepare();
}

/* The collector takes any word on the machine stack for a reference, and its own frames would lie
 * over what the program's calls left there. */
__attribute__((noinline)) static void wipe_stack(void)
{
    volatile VALUE words[STACK_WORDS_TO_WIPE];
    for (size_t i = 0; i < SL_COUNT_OF(words); i++)
        words[i] = 0;
}

void sl_collections_run_full(bool closes)
{
    if (!ruby_stack_check())
        wipe_stack();
    bool was_disabled = RTEST(rb_gc_enable());
    sl_ruby_sharing_look(closes ? SL_SHARING_LAST : SL_SHARING_PROGRAM);
    is_closing = closes;
    rb_gc();
    is_closing = false;
    sl_ruby_sharing_look(SL_SHARING_PROFILER);
    if (was_disabled)
        rb_gc_disable();
}
