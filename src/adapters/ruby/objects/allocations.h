/* The allocation hook: from a new object to its origin's counter. */
#ifndef SL_RUBY_OBJECTS_ALLOCATIONS_H
#define SL_RUBY_OBJECTS_ALLOCATIONS_H

#include "adapters/ruby/vm/ruby_api.h"
#include "slotlight/slotlight.h"

/* Returns false when memory runs out. */
bool sl_allocations_start(void);
void sl_allocations_stop(void);

/* Says that one cycle like this in `odds` is watched, or with 0 that this one is not. */
void sl_allocations_set_odds(uint32_t odds);
uint64_t sl_allocations_counted(void);

void sl_allocations_hook(VALUE unused, rb_trace_arg_t *event);

/* Every call of the hook since the extension loaded, counted or not. */
uint64_t sl_allocations_seen(void);

/* Whether the thread that made the first call has allocated since. */
void sl_allocations_watch_this_thread(void);
bool sl_allocations_on_watched_thread(void);

/* These two cover the stacks, classes and threads that the hook holds weakly. */
void sl_allocations_sweep(bool full);
void sl_allocations_visit(sl_visitor *visit);

#endif
