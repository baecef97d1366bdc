#include "adapters/ruby/core/subscription.h"

#include <errno.h>

#include "adapters/ruby/core/hooks.h"
#include "adapters/ruby/vm/gc_statistics.h"
#include "adapters/ruby/vm/ractors.h"
#include "base/message.h"

static sl_subscription *subscriptions;
static VALUE state_key, marking, sweeping;
static bool is_tending;

static void request_tending(void);

/* A hook's data is marked, so the address goes as a Fixnum. */
static VALUE as_data(sl_subscription *subscription)
{
    return (VALUE)subscription | RUBY_FIXNUM_FLAG;
}

static sl_subscription *from_data(VALUE data)
{
    return (sl_subscription *)(data & ~(VALUE)RUBY_FIXNUM_FLAG);
}

/* How many starts, ends of marking and ends of sweeps there have been. */
static size_t phases_so_far(void)
{
    VALUE state = rb_gc_latest_gc_info(state_key);
    return 3 * rb_gc_count() - (state == marking ? 2 : state == sweeping);
}

static void warn_of_gap(sl_subscription *subscription, const char *cause)
{
    if (!subscription->has_warned)
        sl_say("%s lacks some events: %s", subscription->name, cause);
    subscription->has_warned = true;
}

static void give_up_for_ractors(sl_subscription *subscription)
{
    subscription->events &=
        SL_RACTORS_CRASH_HOOKS ? 0 : ~(rb_event_flag_t)RUBY_INTERNAL_EVENT_NEWOBJ;
    sl_say("%s gets no more %s events: " SL_RACTOR_CRASH, subscription->name,
           SL_RACTORS_CRASH_HOOKS ? "GC" : "allocation");
}

/* ---- The hooks ---- */

static void allocation_hook(VALUE data, rb_trace_arg_t *event);

static void notify(sl_subscription *subscription, rb_trace_arg_t *details)
{
    rb_event_flag_t event = rb_tracearg_event_flag(details);
    if (!(subscription->events & event))
        return;
    int saved_errno = errno;
    subscription->listener(event, details);
    errno = saved_errno;
}

static void collection_hook(VALUE data, rb_trace_arg_t *event)
{
    sl_subscription *subscription = from_data(data);
    rb_event_flag_t kind = rb_tracearg_event_flag(event);
    subscription->phases_seen += (kind & SL_PHASE_EVENTS) != 0;
    notify(subscription, event);
}

/* Returns false if they were gone. Ruby removes all hooks on its way out. */
static bool remove_hooks(sl_subscription *subscription)
{
    sl_hook_remove(allocation_hook, as_data(subscription));
    return sl_hook_remove(collection_hook, as_data(subscription));
}

/* It also watches for Ractors, where they could crash the other one. */
static bool needs_allocation_hook(const sl_subscription *subscription)
{
    return subscription->events & RUBY_INTERNAL_EVENT_NEWOBJ || SL_RACTORS_CRASH_HOOKS;
}

static void add_hooks(sl_subscription *subscription)
{
    subscription->has_stepped_aside = false;
    if (needs_allocation_hook(subscription) && sl_ractors_forbid_allocation_hook()) {
        give_up_for_ractors(subscription);
        if (SL_RACTORS_CRASH_HOOKS)
            return;
    }
    const rb_event_flag_t births = RUBY_INTERNAL_EVENT_NEWOBJ;
    sl_hook_add(collection_hook, (subscription->events | SL_PHASE_EVENTS) & ~births,
                as_data(subscription));
    if (needs_allocation_hook(subscription))
        sl_hook_add(allocation_hook, births, as_data(subscription));
}

SL_SLOW_PATH static void step_aside(sl_subscription *subscription, bool meets_ractor)
{
    int saved_errno = errno;
    sl_hook_remove(allocation_hook, as_data(subscription));
    /* The other hook is safe only while this one watches for Ractors. */
    if (SL_RACTORS_CRASH_HOOKS)
        remove_hooks(subscription);
    subscription->has_stepped_aside = !meets_ractor;
    if (meets_ractor)
        give_up_for_ractors(subscription);
    else if (subscription->events & RUBY_INTERNAL_EVENT_NEWOBJ)
        warn_of_gap(subscription, "the machine stack was nearly full");
    request_tending();
    errno = saved_errno;
}

static void allocation_hook(VALUE data, rb_trace_arg_t *event)
{
    bool meets_ractor = SL_RACTORS_CRASH_ALLOCATION_HOOK && sl_is_ractor(rb_tracearg_object(event));
    if (SL_UNLIKELY(meets_ractor || sl_machine_stack_is_nearly_full()))
        step_aside(from_data(data), meets_ractor);
    else
        notify(from_data(data), event);
}

/* ---- Tending ---- */

static void account_for_phases(sl_subscription *subscription)
{
    if (subscription->phases_seen != phases_so_far())
        warn_of_gap(subscription, subscription->has_stepped_aside
                                      ? "the machine stack was nearly full"
                                      : "a Ractor or another tracer hid part of a collection");
    subscription->phases_seen = phases_so_far();
}

/* Adding hooks anew also revives those that a collected Ractor has stopped. Only with cause: on
 * 3.1, any change of hooks can throw away all of YJIT's code. */
static void tend(sl_subscription *subscription)
{
    bool has_cause =
        subscription->has_stepped_aside || subscription->phases_seen != phases_so_far();
    if (!subscription->events || !has_cause || ruby_stack_check())
        return;
    if (!remove_hooks(subscription) && !subscription->has_stepped_aside)
        return;
    account_for_phases(subscription);
    add_hooks(subscription);
}

static void tend_all(void *unused)
{
    (void)unused;
    if (!sl_ractors_in_main())
        return;
    int saved_errno = errno;
    /* Adding a hook mallocs, and under GC.stress that would ask for this job again. */
    is_tending = true;
    for (sl_subscription *each = subscriptions; each; each = each->next)
        tend(each);
    is_tending = false;
    errno = saved_errno;
}

static void request_tending(void)
{
    if (!is_tending && subscriptions)
        sl_postpone(tend_all);
}

/* An object with no write barrier is marked in every collection, whether or not hooks fire. */
static void mark_sentinel(void *unused)
{
    (void)unused;
    request_tending();
}

static void prepare_once(void)
{
    static const rb_data_type_t sentinel_type = {
        .wrap_struct_name = "slotlight/subscriptions",
        .function = {.dmark = mark_sentinel},
    };
    if (state_key)
        return;
    sl_gc_statistics_prepare();
    state_key = ID2SYM(rb_intern("state"));
    marking = ID2SYM(rb_intern("marking"));
    sweeping = ID2SYM(rb_intern("sweeping"));
    /* Ruby calls no function for a null data pointer. */
    rb_gc_register_mark_object(rb_data_typed_object_wrap(0, &state_key, &sentinel_type));
}

void sl_subscription_start(sl_subscription *subscription, rb_event_flag_t events)
{
    prepare_once();
    subscription->events = events;
    subscription->has_warned = false;
    subscription->next = subscriptions;
    subscriptions = subscription;
    add_hooks(subscription);
    subscription->phases_seen = phases_so_far();
}

void sl_subscription_stop(sl_subscription *subscription)
{
    sl_subscription **link = &subscriptions;
    while (*link && *link != subscription)
        link = &(*link)->next;
    if (!*link)
        return;
    *link = subscription->next;
    /* First, since another Ractor may collect as soon as the hooks are off. */
    bool has_gap = subscription->events && subscription->phases_seen != phases_so_far();
    if ((remove_hooks(subscription) || subscription->has_stepped_aside) && has_gap)
        account_for_phases(subscription);
    subscription->events = 0;
}
