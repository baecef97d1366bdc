/* Ruby's internal events for a listener that is no part of a recording. It takes the hooks off
 * where they would crash or hang Ruby, puts them back where Ruby drops them, and says once if
 * events were missed. Call these in the main Ractor, outside any hook. */
#ifndef SL_RUBY_CORE_SUBSCRIPTION_H
#define SL_RUBY_CORE_SUBSCRIPTION_H

#include <stdatomic.h>
#include <stdbool.h>

#include "adapters/ruby/vm/ruby_api.h"

#define SL_PHASE_EVENTS                                                                            \
    (RUBY_INTERNAL_EVENT_GC_START | RUBY_INTERNAL_EVENT_GC_END_MARK |                              \
     RUBY_INTERNAL_EVENT_GC_END_SWEEP)

/* It must be static. Its owner sets the first two members. */
typedef struct sl_subscription {
    const char *name; /* for messages */
    /* Runs inside a hook, in any Ractor. It may change errno. */
    void (*listener)(rb_event_flag_t event, rb_trace_arg_t *details);

    _Atomic rb_event_flag_t events; /* 0 once it has ended */
    size_t phases_seen;
    bool has_stepped_aside;
    bool has_warned;
    struct sl_subscription *next;
} sl_subscription;

void sl_subscription_start(sl_subscription *subscription, rb_event_flag_t events);

/* It need not have started. Afterwards the listener is not running in any Ractor. */
void sl_subscription_stop(sl_subscription *subscription);

#endif
