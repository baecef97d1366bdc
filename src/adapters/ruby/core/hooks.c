#include "adapters/ruby/core/hooks.h"

#include <errno.h>
#include <stdatomic.h>

#include "adapters/ruby/core/gvl_hook.h"
#include "adapters/ruby/core/jobs.h"
#include "adapters/ruby/vm/event_switch.h"
#include "adapters/ruby/vm/gc_statistics.h"
#include "adapters/ruby/vm/ractors.h"
#include "adapters/ruby/vm/threads.h"
#include "base/compiler.h"
#include "base/message.h"

enum {
    INTERNAL_EVENTS = SL_OBJECT_EVENT | RUBY_INTERNAL_EVENT_FREEOBJ | SL_GC_EVENTS,
    EVENTS_THAT_RACTORS_CRASH = SL_RACTORS_CRASH_HOOKS             ? INTERNAL_EVENTS
                                : SL_RACTORS_CRASH_ALLOCATION_HOOK ? SL_OBJECT_EVENT
                                                                   : 0,
};

typedef struct {
    void (*run)(VALUE serial, rb_trace_arg_t *event);
    rb_event_flag_t events;
    VALUE serial; /* tells it from its earlier selves in Ruby's list; 0 while it is off */
} ruby_hook;

static void allocation_hook(VALUE unused, rb_trace_arg_t *event);
static void collection_hook(VALUE unused, rb_trace_arg_t *event);
static void plain_hook(VALUE unused, rb_trace_arg_t *event);

static ruby_hook hooks[] = {
    {.run = collection_hook, .events = SL_GC_EVENTS},
    {.run = allocation_hook, .events = SL_OBJECT_EVENT},
    {.run = plain_hook, .events = RUBY_INTERNAL_EVENT_FREEOBJ},
    {.run = plain_hook, .events = SL_THREAD_EVENTS},
};
static ruby_hook *const gc_hook = &hooks[0];

static sl_subscriber *subscribers;
static void (*object_listener)(rb_trace_arg_t *event, VALUE object);
static uintptr_t checked_event; /* the last that had room on the stack, and a known layout */
static atomic_bool is_suspended;
static atomic_bool has_needless_hooks;
static bool has_met_ractor;
static bool hears_of_new_threads;

/* What the GC's hook has seen. */
static struct {
    bool is_in_step;
    size_t last_start;
    size_t phases;
} seen;

/* ---- Subscribers ---- */

static rb_event_flag_t events_for(const sl_subscriber *subscriber)
{
    /* Before 3.3 the other hooks are safe only while the allocation hook watches for Ractors. */
    bool waits = is_suspended && (SL_RACTORS_CRASH_HOOKS || subscriber->events & SL_OBJECT_EVENT);
    return subscriber->events & (waits ? SL_THREAD_EVENTS : ~0U);
}

static void notify(rb_event_flag_t kind, rb_trace_arg_t *event)
{
    int saved_errno = errno;
    for (sl_subscriber *each = subscribers; each; each = each->next) {
        if (!(events_for(each) & kind))
            continue;
        if (kind == SL_OBJECT_EVENT && each->on_object)
            each->on_object(event, rb_tracearg_object(event));
        else
            each->on_event(each, kind, event);
    }
    errno = saved_errno;
}

static void notify_of_object(rb_trace_arg_t *event, SL_UNUSED VALUE object)
{
    notify(SL_OBJECT_EVENT, event);
}

static void ignore_object(SL_UNUSED rb_trace_arg_t *event, SL_UNUSED VALUE object)
{
}

/* A recording is nearly always alone, and then its objects skip the loop. */
static void choose_object_listener(void)
{
    object_listener = ignore_object;
    for (const sl_subscriber *each = subscribers; each; each = each->next) {
        if (events_for(each) & SL_OBJECT_EVENT)
            object_listener = each->on_object && object_listener == ignore_object
                                  ? each->on_object
                                  : notify_of_object;
    }
}

static void report_gap(sl_subscriber *subscriber, sl_gap gap)
{
    if (subscriber->name && !subscriber->has_warned && gap != SL_GAP_RACTOR) {
        subscriber->has_warned = true;
        sl_say("%s lacks some events: %s", subscriber->name,
               gap == SL_GAP_FULL_STACK ? "the machine stack was nearly full"
                                        : "a Ractor or another tracer hid part of a collection");
    }
    if (subscriber->on_gap)
        subscriber->on_gap(subscriber, gap);
}

/* ---- Ruby's list of hooks ---- */

/* On 4.0 all Ractors share one list. Ruby changes it with no lock, and so frees an entry that
 * another Ractor is running, or frees it twice. Stopping them also covers our own list. */
static void with_ractors_stopped(VALUE (*change)(void *), void *argument)
{
#if RUBY_API_VERSION_CODE >= 40000
    VALUE rb_vm_lock_with_barrier(VALUE(*function)(void *), void *argument);
    rb_vm_lock_with_barrier(change, argument);
#else
    change(argument);
#endif
}

static rb_event_hook_func_t function_of(const ruby_hook *hook)
{
    return (rb_event_hook_func_t)(void (*)(void))hook->run;
}

/* Raw hooks are cheaper than a TracePoint, and stay apart from the program's own. */
static void add(ruby_hook *hook)
{
    static long count;
    VALUE serial = LONG2FIX(++count);
    sl_jobs_defer(true);
    rb_add_event_hook2(function_of(hook), hook->events, serial,
                       RUBY_EVENT_HOOK_FLAG_SAFE | RUBY_EVENT_HOOK_FLAG_RAW_ARG);
    sl_jobs_defer(false);
    hook->serial = serial;
}

/* Returns false if it was gone. Ruby removes all hooks on its way out. */
static bool take_off(ruby_hook *hook)
{
    VALUE serial = hook->serial;
    hook->serial = 0;
    return serial && rb_remove_event_hook_with_data(function_of(hook), serial) > 0;
}

static rb_event_flag_t needed_events(void)
{
    rb_event_flag_t needed = 0;
    bool watches = false;
    for (const sl_subscriber *each = subscribers; each; each = each->next) {
        needed |= events_for(each);
        watches |= each->watches_ractors;
    }
    if (!(needed & INTERNAL_EVENTS))
        return needed;
    watches = SL_RACTORS_CRASH_HOOKS || (watches && !hears_of_new_threads);
    return needed | SL_GC_EVENTS | (watches && !is_suspended ? SL_OBJECT_EVENT : 0);
}

/* It mallocs nothing, so a hook can call it. */
static void remove_needless_hooks(void)
{
    choose_object_listener();
    for (size_t i = 0; i < SL_COUNT_OF(hooks); i++) {
        if (!(needed_events() & hooks[i].events))
            take_off(&hooks[i]);
    }
}

/* ---- Ractors ---- */

static void tell_of_ractor(sl_subscriber *subscriber)
{
    has_met_ractor = true;
    if (subscriber->name && subscriber->events & EVENTS_THAT_RACTORS_CRASH)
        sl_say("%s gets no more %s events: " SL_RACTOR_CRASH, subscriber->name,
               SL_RACTORS_CRASH_HOOKS ? "GC" : "allocation");
    subscriber->events &= ~(rb_event_flag_t)EVENTS_THAT_RACTORS_CRASH;
    subscriber->watches_ractors = false;
    report_gap(subscriber, SL_GAP_RACTOR);
}

/* For when the main Ractor makes another, which has not run yet. */
SL_SLOW_PATH static void meet_ractor(void)
{
    if (!sl_ractors_in_main())
        return;
    int saved_errno = errno;
    for (sl_subscriber *each = subscribers; each; each = each->next)
        tell_of_ractor(each);
    if (SL_RACTORS_CRASH_ALLOCATION_HOOK)
        remove_needless_hooks();
    errno = saved_errno;
}

#if RUBY_API_VERSION_CODE >= 30300

static void on_new_thread(SL_UNUSED rb_event_flag_t kind,
                          const rb_internal_thread_event_data_t *data, SL_UNUSED void *unused)
{
    if (!sl_vm_thread_is_in_main_ractor(data->thread))
        meet_ractor();
}

/* A Ractor's first thread is announced before it runs, which costs the other objects nothing.
 * Not with Ractors stopped: one that is stopped may hold the lock on Ruby's list of these hooks. */
static void watch_new_threads(bool is_wanted)
{
    static sl_gvl_hook hook = {.run = on_new_thread, .events = RUBY_INTERNAL_THREAD_EVENT_STARTED};
    for (const sl_subscriber *each = subscribers; each; each = each->next)
        is_wanted |= each->watches_ractors;
    hears_of_new_threads = is_wanted && sl_vm_threads_prepare();
    sl_gvl_hook_switch(&hook, hears_of_new_threads);
}

#else

static void watch_new_threads(SL_UNUSED bool is_wanted)
{
}

#endif

/* ---- A nearly full stack ---- */

/* An event lies on the machine stack, so its address says how deep that is. Ruby's check leaves
 * 16 kB of room, so its answer holds for a page to either side. */
static bool is_near_checked_event(const rb_trace_arg_t *event)
{
    const uintptr_t leeway = 4096;
    return (uintptr_t)event - checked_event + leeway < 2 * leeway;
}

/* Ruby raises a machine stack overflow from its SIGSEGV handler. If that lands inside any hook, the
 * VM keeps its lock and the process hangs. So the allocation hook must be off before then.
 *
 * On 4.0 a change of hooks stops the other Ractors. From inside this hook that deadlocks with one
 * that is stopping them too, as for a GC. So there the event is switched off and the hook stays. */
SL_SLOW_PATH static void suspend(void)
{
    int saved_errno = errno;
    is_suspended = true;
    for (sl_subscriber *each = subscribers; each; each = each->next) {
        if (each->events & SL_OBJECT_EVENT)
            report_gap(each, SL_GAP_FULL_STACK);
    }
    choose_object_listener();
    if (sl_ractors_surely_alone() || !sl_vm_object_event_switch_off())
        remove_needless_hooks();
    sl_job_request(SL_JOB_HOOKS);
    errno = saved_errno;
}

static void resume(void)
{
    is_suspended = false;
    /* With no hook, a new Ractor would have gone unnoticed. */
    if (sl_ractors_others_running())
        meet_ractor();
}

/* ---- The hooks ---- */

__attribute__((noinline)) static void check_and_notify(rb_trace_arg_t *event)
{
    VALUE object = rb_tracearg_object(event);
    if (sl_is_ractor(object))
        meet_ractor();
    if (!is_near_checked_event(event)) {
        if (ruby_stack_check())
            suspend();
        else if (sl_vm_object_of(event) == object)
            checked_event = (uintptr_t)event;
    }
    object_listener(event, object);
}

/* Every object comes through here, so the usual one passes with no call and no stack frame. With
 * Ractors on 4.0 the VM's lock is held around this hook, which covers its variables. */
static void allocation_hook(SL_UNUSED VALUE unused, rb_trace_arg_t *event)
{
    if (SL_UNLIKELY(!is_near_checked_event(event) || sl_may_be_ractor(sl_vm_object_of(event))))
        check_and_notify(event);
    else
        object_listener(event, sl_vm_object_of(event));
}

static void collection_hook(SL_UNUSED VALUE unused, rb_trace_arg_t *event)
{
    rb_event_flag_t kind = rb_tracearg_event_flag(event);
    seen.is_in_step = kind != RUBY_INTERNAL_EVENT_GC_EXIT;
    seen.phases += (kind & SL_PHASE_EVENTS) != 0;
    if (kind == RUBY_INTERNAL_EVENT_GC_START)
        seen.last_start = rb_gc_count();
    notify(kind, event);
}

static void plain_hook(SL_UNUSED VALUE unused, rb_trace_arg_t *event)
{
    notify(rb_tracearg_event_flag(event), event);
}

/* ---- Collections that fire no hook ---- */

/* Ruby fires no hook for a collection inside another tracer's hook, or in another Ractor before
 * 4.0. The sentinel has no write barrier, so it is marked in each, and in the step that ends it. */
static void mark_sentinel(SL_UNUSED void *unused)
{
    bool is_seen = gc_hook->serial && seen.is_in_step && seen.last_start == rb_gc_count();
    for (sl_subscriber *each = subscribers; each; each = each->next) {
        rb_gc_mark(each->owner);
        if (each->on_mark && rb_during_gc())
            each->on_mark(each, !is_seen || !(events_for(each) & RUBY_INTERNAL_EVENT_GC_END_MARK));
    }
    if (gc_hook->serial || is_suspended)
        sl_job_request(SL_JOB_HOOKS);
}

static void compact_sentinel(SL_UNUSED void *unused)
{
    for (sl_subscriber *each = subscribers; each; each = each->next) {
        if (each->on_compact)
            each->on_compact(each);
    }
}

static bool has_missed_phases(void)
{
    return (gc_hook->serial || is_suspended) && seen.phases != sl_gc_phases_so_far();
}

/* Before 4.0, freeing a Ractor resets the VM's set of wanted events to that Ractor's. Any change to
 * our own list sets it back. Returns false if Ruby has removed the hooks, to exit. */
static bool revive(void)
{
    ruby_hook old = *gc_hook;
    add(gc_hook);
    if (take_off(&old))
        return true;
    take_off(gc_hook);
    for (sl_subscriber *each = subscribers; each; each = each->next)
        each->events = 0;
    return false;
}

/* ---- Changes ---- */

static void follow_needs(void)
{
    has_needless_hooks = false;
    sl_vm_object_event_switch_on();
    remove_needless_hooks();
    for (ruby_hook *hook = hooks; hook < hooks + SL_COUNT_OF(hooks); hook++) {
        if (hook->serial || !(needed_events() & hook->events))
            continue;
        add(hook);
        /* An incremental marking may be under way. */
        if (hook == gc_hook) {
            seen.is_in_step = false;
            seen.last_start = rb_gc_count();
            seen.phases = sl_gc_phases_so_far();
        }
    }
}

static VALUE repair(SL_UNUSED void *unused)
{
    bool has_gap = has_missed_phases();
    if (gc_hook->serial && (has_gap || SL_RACTORS_STOP_HOOKS))
        has_gap &= revive();
    for (sl_subscriber *each = subscribers; has_gap && each; each = each->next) {
        if (each->events & INTERNAL_EVENTS)
            report_gap(each, is_suspended ? SL_GAP_FULL_STACK : SL_GAP_HIDDEN_GC);
    }
    seen.is_in_step = false;
    seen.phases = sl_gc_phases_so_far();
    if (is_suspended && !ruby_stack_check())
        resume();
    follow_needs();
    return Qnil;
}

/* Only with cause: on 3.1, any change of hooks can throw away all of YJIT's code. */
static void repair_if(bool may_have_stopped)
{
    if (sl_ractors_in_main() && (is_suspended || has_needless_hooks || has_missed_phases() ||
                                 (SL_RACTORS_STOP_HOOKS && may_have_stopped)))
        with_ractors_stopped(repair, NULL);
}

static void run_job(void)
{
    repair_if(has_met_ractor);
}

void sl_hooks_repair(void)
{
    repair_if(sl_ractors_may_have_run());
}

static sl_subscriber **link_to(const sl_subscriber *subscriber)
{
    sl_subscriber **link = &subscribers;
    while (*link && *link != subscriber)
        link = &(*link)->next;
    return link;
}

typedef struct {
    sl_subscriber *subscriber;
    rb_event_flag_t events;
    bool meets_ractor;
} subscription;

static VALUE subscribe(void *context)
{
    const subscription *wanted = context;
    sl_subscriber *subscriber = wanted->subscriber;
    if (!*link_to(subscriber)) {
        subscriber->has_warned = false;
        subscriber->next = NULL;
        *link_to(subscriber) = subscriber;
    }
    subscriber->events = wanted->events;
    if (wanted->meets_ractor)
        tell_of_ractor(subscriber);
    if (is_suspended && subscriber->events & SL_OBJECT_EVENT)
        report_gap(subscriber, SL_GAP_FULL_STACK);
    follow_needs();
    return Qnil;
}

void sl_hooks_subscribe(sl_subscriber *subscriber, rb_event_flag_t events)
{
    bool is_new = !*link_to(subscriber);
    if (!is_new && subscriber->events == events)
        return;
    repair_if(is_new && gc_hook->serial && sl_ractors_may_have_run());
    bool meets_ractor = sl_ractors_others_running();
    watch_new_threads(subscriber->watches_ractors && !meets_ractor);
    with_ractors_stopped(subscribe, &(subscription){subscriber, events, meets_ractor});
}

static VALUE unsubscribe(void *context)
{
    sl_subscriber *subscriber = context;
    subscriber->events = 0;
    *link_to(subscriber) = subscriber->next;
    is_suspended = is_suspended && subscribers;
    follow_needs();
    return Qnil;
}

void sl_hooks_unsubscribe(sl_subscriber *subscriber)
{
    if (!*link_to(subscriber))
        return;
    repair_if(false);
    with_ractors_stopped(unsubscribe, subscriber);
    watch_new_threads(false);
}

void sl_hooks_mute(sl_subscriber *subscriber)
{
    subscriber->events = 0;
    has_needless_hooks = true;
    sl_job_request(SL_JOB_HOOKS);
}

static VALUE remove_all(SL_UNUSED void *unused)
{
    for (sl_subscriber *each = subscribers; each; each = each->next)
        each->events = 0;
    follow_needs();
    return Qnil;
}

void sl_hooks_remove_all(void)
{
    with_ractors_stopped(remove_all, NULL);
}

bool sl_hooks_are_suspended(void)
{
    return is_suspended;
}

static VALUE find_switch(SL_UNUSED void *unused)
{
    sl_vm_object_event_find_switch();
    return Qnil;
}

void sl_hooks_prepare(void)
{
    static const rb_data_type_t sentinel_type = {
        .wrap_struct_name = "slotlight/sentinel",
        .function = {.dmark = mark_sentinel, .dcompact = compact_sentinel},
    };
    /* Ruby calls no function for a null data pointer. */
    rb_gc_register_mark_object(rb_data_typed_object_wrap(0, &seen, &sentinel_type));
    sl_gc_statistics_prepare();
    sl_job_define(SL_JOB_HOOKS, run_job);
    if (SL_RACTORS_SHARE_HOOKS)
        with_ractors_stopped(find_switch, NULL);
}
