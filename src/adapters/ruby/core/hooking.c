#include "adapters/ruby/core/hooking.h"

#include "adapters/ruby/core/hooks.h"
#include "adapters/ruby/core/session.h"
#include "adapters/ruby/gc/collections.h"
#include "adapters/ruby/objects/allocations.h"
#include "adapters/ruby/objects/light.h"
#include "adapters/ruby/objects/missed_events.h"
#include "adapters/ruby/objects/object_sizer.h"
#include "adapters/ruby/vm/ractors.h"

static bool is_hooked;
static bool has_stepped_aside;
static bool has_allocation_hook;

void sl_hooking_remove(void)
{
    is_hooked = has_stepped_aside = has_allocation_hook = false;
    sl_hook_remove(sl_allocations_hook, Qnil);
    sl_hook_remove(sl_collections_hook, Qnil);
}

/* It also watches for the first Ractor, which could crash the other hook or the heap map. */
static bool needs_allocation_hook(void)
{
    return (sl_session_counts_objects() && !sl_light_is_resting()) || SL_RACTORS_CRASH_HOOKS ||
           (sl_session.settings.heap_map && SL_RACTORS_RUN_IN_SWEEPS && !sl_session.has_ractors);
}

static void follow_need(void)
{
    if (has_allocation_hook == needs_allocation_hook())
        return;
    has_allocation_hook = !has_allocation_hook;
    if (has_allocation_hook)
        sl_hook_add(sl_allocations_hook, RUBY_INTERNAL_EVENT_NEWOBJ, Qnil);
    else
        sl_hook_remove(sl_allocations_hook, Qnil);
}

void sl_hooking_add(void)
{
    sl_hook_add(sl_collections_hook, SL_COLLECTION_EVENTS, Qnil);
    has_allocation_hook = false;
    follow_need();
    is_hooked = true;
}

void sl_hooking_follow_light(void)
{
    if (is_hooked && sl_ractors_in_main())
        follow_need();
}

static void ignore_event(VALUE unused, rb_trace_arg_t *event)
{
    (void)unused, (void)event;
}

/* Freeing a Ractor resets the VM's set of wanted events to that Ractor's. Any change to our own
 * list of hooks sets it back. */
static void revive_hooks(void)
{
    if (!SL_RACTORS_STOP_HOOKS)
        return;
    sl_hook_add(ignore_event, RUBY_INTERNAL_EVENT_GC_EXIT, Qnil);
    sl_hook_remove(ignore_event, Qnil);
}

static bool has_collected(void)
{
    static size_t last_count;
    size_t before = last_count;
    last_count = rb_gc_count();
    return last_count != before;
}

static void step_back_in(void)
{
    if (!has_stepped_aside || ruby_stack_check())
        return;
    /* With no hook, a new Ractor would have gone unnoticed. */
    if (sl_ractors_others_in_heap())
        sl_hooking_meet_ractor();
    has_stepped_aside = false;
    if (sl_session.recorder)
        sl_hooking_add();
}

void sl_hooking_tend(void)
{
    if (!sl_session.is_started || !sl_ractors_in_main())
        return;
    step_back_in();
    sl_session_close_if_failed();
    if (is_hooked && !sl_session.recorder)
        sl_hooking_remove();
    /* Only with cause: on 3.1, any change of hooks can throw away all of YJIT's code. */
    if (is_hooked && (sl_gaps_have_grown() || (sl_session.has_ractors && has_collected())))
        revive_hooks();
}

void sl_hooking_step_aside(void)
{
    if (!is_hooked)
        return;
    sl_hooking_remove();
    has_stepped_aside = true;
    sl_gaps_note_deep_stack();
    sl_upkeep_request();
}

bool sl_hooking_can_bear_ractors(void)
{
    return sl_session_counts_objects() ? !SL_RACTORS_CRASH_ALLOCATION_HOOK
                                       : !SL_RACTORS_CRASH_HOOKS;
}

void sl_hooking_meet_ractor(void)
{
    /* Any other Ractor was met as the main one made it. */
    if (!sl_ractors_in_main())
        return;
    if (!SL_RACTORS_CRASH_HOOKS)
        sl_session.has_ractors = sl_session.is_parallel = true;
    if (sl_hooking_can_bear_ractors()) {
        if (is_hooked && !needs_allocation_hook())
            follow_need();
        return;
    }
    sl_hooking_remove();
    if (sl_session_enter()) {
        sl_recorder_fail(sl_session.recorder, SL_RACTOR_CRASH);
        sl_session_leave();
    }
    sl_session_close_if_failed();
}

void sl_hooking_restore(void)
{
    if (is_hooked)
        sl_hooking_add();
}

bool sl_hooking_has_stepped_aside(void)
{
    return has_stepped_aside;
}
