/* The hook manager: owns every event hook that the adapter has on Ruby, and hands the events to
 * subscribers. It takes hooks off where they would crash or hang Ruby, puts them back where Ruby
 * drops them, and tells subscribers what they have missed.
 *
 * Call these in the main Ractor, outside any hook and outside the session, since they can take the
 * VM's lock. A subscriber's functions run inside a hook or a GC, in any Ractor. */
#ifndef SL_RUBY_CORE_HOOKS_H
#define SL_RUBY_CORE_HOOKS_H

#include <stdbool.h>

#include "adapters/ruby/vm/ruby_api.h"

enum {
    SL_OBJECT_EVENT = RUBY_INTERNAL_EVENT_NEWOBJ,
    SL_PHASE_EVENTS = RUBY_INTERNAL_EVENT_GC_START | RUBY_INTERNAL_EVENT_GC_END_MARK |
                      RUBY_INTERNAL_EVENT_GC_END_SWEEP,
    SL_PAUSE_EVENTS = RUBY_INTERNAL_EVENT_GC_ENTER | RUBY_INTERNAL_EVENT_GC_EXIT,
    SL_GC_EVENTS = SL_PHASE_EVENTS | SL_PAUSE_EVENTS,
    SL_THREAD_EVENTS = RUBY_EVENT_THREAD_BEGIN | RUBY_EVENT_THREAD_END,
};

/* Why a subscriber may lack events. */
typedef enum {
    SL_GAP_RACTOR,     /* another one runs or is about to; `events` has lost those that crash */
    SL_GAP_FULL_STACK, /* events are suspended until a job finds room on the machine stack */
    SL_GAP_HIDDEN_GC,  /* Ruby fired no hook for part of a collection */
} sl_gap;

/* A user of Ruby's events. It sets those members down to `on_compact` that it needs. */
typedef struct sl_subscriber sl_subscriber;
struct sl_subscriber {
    const char *name;     /* if set, its first gap is told on stderr */
    VALUE owner;          /* an object that holds this struct, and is kept alive meanwhile */
    bool watches_ractors; /* it must hear of the first Ractor even while it wants no objects */

    /* Gets each event that was asked for. It may change errno. */
    void (*on_event)(sl_subscriber *self, rb_event_flag_t kind, rb_trace_arg_t *event);
    /* Gets new objects in place of `on_event`, by a shorter way. It must keep errno. */
    void (*on_object)(rb_trace_arg_t *event, VALUE object);
    void (*on_gap)(sl_subscriber *self, sl_gap gap);

    /* For one that holds objects weakly. `on_mark` runs in every collection, and again in the step
     * that ends its marking. If `is_hidden`, no event may say which objects die, so it must mark
     * them all. `on_compact` runs when objects have moved. */
    void (*on_mark)(sl_subscriber *self, bool is_hidden);
    void (*on_compact)(sl_subscriber *self);

    rb_event_flag_t events;
    bool has_warned;
    sl_subscriber *next;
};

/* Makes the sentinel and runs the self-tests, once, when the extension loads. */
void sl_hooks_prepare(void);

/* Starts a subscription, or changes the events of one that has started. */
void sl_hooks_subscribe(sl_subscriber *subscriber, rb_event_flag_t events);

/* Ends a subscription, if it has started. Afterwards no Ractor is in one of its functions. */
void sl_hooks_unsubscribe(sl_subscriber *subscriber);

/* Leaves a subscriber with no events. Call it inside a hook; a job then takes needless hooks off.
 */
void sl_hooks_mute(sl_subscriber *subscriber);

/* Puts back hooks that were suspended or dropped, before a collection that must be seen. */
void sl_hooks_repair(void);

/* Leaves every subscriber with no events. Call it once Ruby has removed all hooks, to exit. */
void sl_hooks_remove_all(void);

/* Whether a full stack has suspended events, so that a new Ractor could have gone unnoticed. It may
 * be called from anywhere. */
bool sl_hooks_are_suspended(void);

#endif
