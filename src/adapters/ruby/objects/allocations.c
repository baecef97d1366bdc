#include "adapters/ruby/objects/allocations.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "adapters/ruby/core/jobs.h"
#include "adapters/ruby/core/session.h"
#include "adapters/ruby/objects/classes.h"
#include "adapters/ruby/objects/object_sizer.h"
#include "adapters/ruby/objects/shared_buffers.h"
#include "adapters/ruby/stacks/labels.h"
#include "adapters/ruby/stacks/requests.h"
#include "adapters/ruby/stacks/stacks.h"
#include "adapters/ruby/stacks/threads.h"
#include "adapters/ruby/vm/heap.h"
#include "adapters/ruby/vm/names.h"
#include "adapters/ruby/vm/own_objects.h"
#include "base/memo.h"

enum {
    SLOT_SIZES_MAX = 32,
    ALLOCATIONS_PER_JOB = 4096,
};

static uint64_t seen;
static uint64_t until_sample;
static uint64_t counted;
static uint32_t cycle_odds; /* 0 while no object is counted */
static uint32_t cached_odds;
static bool is_exact;
static sl_lane *lane;
static sl_memo origins;
static VALUE previous_object;
static VALUE watched_thread;
static bool has_watched_thread_allocated;
static struct {
    uint32_t size;
    sl_name_id name;
} slot_sizes[SLOT_SIZES_MAX];

static sl_name_id class_if_shown(uintptr_t object)
{
    VALUE key = sl_class_key_of(object);
    return sl_class_key_is_hidden(key) ? 0 : sl_class_name(key);
}

/* One lane serves all threads: the GVL, or with Ractors the session, lets one in at a time. */
void sl_allocations_open(void)
{
    memset(slot_sizes, 0, sizeof slot_sizes);
    previous_object = 0;
    sl_classes_reset();
    sl_threads_start();
    sl_labels_start();
    lane = sl_lane_open(sl_session.recorder);
    sl_shared_buffers_start(lane, class_if_shown);
    cycle_odds = cached_odds = 1;
    is_exact = sl_session.settings.alloc == SL_ALLOC_EXACT;
    until_sample = lane ? sl_lane_draw_gap(lane) : 1;
    if (!sl_stacks_start(sl_session.settings.stacks) || !lane || !sl_memo_open(&origins))
        sl_session_fail_for_memory();
}

void sl_allocations_close(void)
{
    sl_stacks_stop();
    sl_threads_stop();
    sl_classes_reset();
    sl_shared_buffers_stop();
    sl_memo_close(&origins);
    lane = NULL;
}

uint64_t sl_allocations_seen(void)
{
    return seen;
}

uint64_t sl_allocations_counted(void)
{
    return counted;
}

void sl_allocations_set_odds(uint32_t odds)
{
    if (odds && odds != cached_odds) {
        sl_memo_clear(&origins);
        cached_odds = odds;
    }
    cycle_odds = odds;
    until_sample = odds ? sl_lane_draw_gap(lane) : UINT64_MAX;
}

void sl_allocations_watch_this_thread(void)
{
    watched_thread = rb_thread_current();
    has_watched_thread_allocated = false;
}

bool sl_allocations_on_watched_thread(void)
{
    return has_watched_thread_allocated;
}

static sl_name_id allocation_path_name(uint32_t slot_size)
{
    size_t i = 0;
    while (i < SLOT_SIZES_MAX - 1 && slot_sizes[i].size && slot_sizes[i].size != slot_size)
        i++;
    if (slot_sizes[i].size != slot_size) {
        char text[16];
        snprintf(text, sizeof text, "%u", (unsigned)slot_size);
        slot_sizes[i].size = slot_size;
        slot_sizes[i].name = sl_name_create(sl_session.recorder, sl_text_of_literal(text));
    }
    return slot_sizes[i].name;
}

SL_SLOW_PATH static sl_origin_id learn_origin(VALUE class_key, sl_stack_id stack, sl_name_id thread,
                                              uint32_t slot_size)
{
    sl_threads_refresh_current();
    sl_origin origin = {stack, sl_class_name(class_key), thread, allocation_path_name(slot_size)};
    return cycle_odds > 1
               ? sl_lane_intern_at_odds(lane, &origin, cycle_odds * sl_session.settings.interval)
               : sl_lane_intern(lane, &origin);
}

/* Returns false, and counts nothing, if its origin is not cached and may not be learnt. */
static SL_FAST_PATH bool count(VALUE object, sl_stack_id stack, sl_named_thread thread,
                               bool may_learn)
{
    unsigned label = sl_label_of(thread.object);
    VALUE class_key = sl_class_key_of(object);
    uint32_t slot_size = sl_heap_slot_size(object);
    sl_memo_key key = {class_key, (uint64_t)thread.name << 32 | label << 16 | slot_size, stack};
    sl_origin_id origin = sl_memo_get(&origins, key);
    if (SL_UNLIKELY(!origin)) {
        if (!may_learn)
            return false;
        origin = learn_origin(class_key, sl_labels_put_on(label, stack), thread.name, slot_size);
        sl_memo_put(&origins, key, origin);
    }
    counted++;
    if (label && sl_label_counts_objects[label])
        sl_labelled_objects++;
    sl_lane_allocate(lane, origin, object, slot_size);
    if (SL_UNLIKELY(sl_class_key_is_hidden(class_key)))
        sl_lane_doubt_class(lane);
    sl_sizer_notice(previous_object);
    previous_object = object;
    return true;
}

static uint64_t draw_gap(void)
{
    return is_exact ? 1 : sl_lane_draw_gap(lane);
}

/* Nearly every object has its thread, stack and origin in the caches. That way takes no lock and
 * changes no errno. */
static SL_FAST_PATH bool sample_from_caches(const rb_trace_arg_t *event, VALUE object)
{
    if (SL_UNLIKELY(sl_own_allocations_thread || !cycle_odds || !sl_session_needs_no_entry()))
        return false;
    sl_stack_id stack = sl_stacks_look_up(event);
    const sl_named_thread *thread = stack ? sl_threads_look_up(sl_vm_context_of(event)) : NULL;
    if (SL_UNLIKELY(!thread || !count(object, stack, *thread, false)))
        return false;
    until_sample = draw_gap();
    return true;
}

/* The program may be about to read errno from a call that failed before this allocation. */
__attribute__((noinline)) static void sample_slowly(rb_trace_arg_t *event, VALUE object)
{
    int saved_errno = errno;
    until_sample = 1;
    if (!sl_is_own_allocation() && sl_session_enter()) {
        until_sample = draw_gap();
        if (cycle_odds) {
            sl_stack_id stack = sl_stacks_capture(event);
            count(object, stack, sl_threads_current(sl_stacks_fiber_of(event)), true);
        }
        sl_session_leave();
    }
    errno = saved_errno;
}

__attribute__((noinline, flatten)) static void sample(rb_trace_arg_t *event, VALUE object)
{
    sl_thread_state activity = sl_gvl_activity_switch(SL_STATE_PROFILER);
    if (SL_UNLIKELY(!sample_from_caches(event, object)))
        sample_slowly(event, object);
    sl_gvl_activity_switch(activity);
}

/* With Ractors on 4.0 the VM's lock is held around this hook, which covers its variables. */
void sl_allocations_on_object(rb_trace_arg_t *event, VALUE object)
{
    if (SL_UNLIKELY(++seen % ALLOCATIONS_PER_JOB == 0))
        sl_job_request(SL_JOB_RECORDING);
    sl_shared_buffers_notice(event, object);
    if (--until_sample == 0)
        sample(event, object);
    if (SL_UNLIKELY(watched_thread) && rb_thread_current() == watched_thread)
        has_watched_thread_allocated = true;
}

void sl_allocations_sweep(bool full)
{
    if (lane)
        sl_lane_reclassify(lane, class_if_shown);
    sl_shared_buffers_report();
    previous_object = 0;
    sl_stacks_sweep(full);
    if (sl_threads_sweep())
        sl_memo_clear(&origins);
    sl_classes_sweep(full, &origins);
}

void sl_allocations_visit(sl_visitor *visit)
{
    previous_object = 0;
    sl_shared_buffers_visit(visit);
    sl_stacks_visit(visit);
    sl_threads_visit(visit);
    sl_classes_visit(visit);
    sl_memo_clear(&origins);
}
