/* The allocation hook: from a new object to its origin's counter. */
#ifndef SL_RUBY_OBJECTS_ALLOCATIONS_H
#define SL_RUBY_OBJECTS_ALLOCATIONS_H

#include "adapters/ruby/vm/ruby_api.h"
#include "slotlight/slotlight.h"

/* The steps in the lifecycle of the hook, with its stacks, classes, threads and labels. */
void sl_allocations_open(void);
void sl_allocations_close(void);

/* Says that one cycle like this in `odds` is watched, or with 0 that this one is not. */
void sl_allocations_set_odds(uint32_t odds);
uint64_t sl_allocations_counted(void);

/* Counts a new object, or skips it as sampling says. For the allocation hook. */
void sl_allocations_on_object(rb_trace_arg_t *event, VALUE object);

/* Every call of the hook since the extension loaded, counted or not. */
uint64_t sl_allocations_seen(void);

/* Whether the thread that made the first call has allocated since. */
void sl_allocations_watch_this_thread(void);
bool sl_allocations_on_watched_thread(void);

/* These two cover the stacks, classes and threads that the hook holds weakly. */
void sl_allocations_sweep(bool full);
void sl_allocations_visit(sl_visitor *visit);

#endif
