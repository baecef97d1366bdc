/* The allocation hook: from a new object to its origin's counter. It enters the session
 * itself; the other functions that change anything are for within the session. */
#ifndef SL_RUBY_OBJECTS_ALLOCATIONS_H
#define SL_RUBY_OBJECTS_ALLOCATIONS_H

#include "adapters/ruby/vm/ruby_api.h"
#include "slotlight/slotlight.h"

/* The steps in the lifecycle of the hook, with its stacks, classes, threads and labels. */
void sl_allocations_open(void);
void sl_allocations_close(void);

/* Says that one cycle like this in `odds` is watched, or with 0 that this one is not. */
void sl_allocations_set_odds(uint32_t odds);

/* Returns how many objects have been counted since the extension loaded. */
uint64_t sl_allocations_counted(void);

/* Counts a new object, or skips it as sampling says. For the allocation hook. */
void sl_allocations_on_object(rb_trace_arg_t *event, VALUE object);

/* Returns how many objects the hook has seen since the extension loaded, counted or not. */
uint64_t sl_allocations_seen(void);

/* Starts to watch whether the calling thread allocates. */
void sl_allocations_watch_this_thread(void);

/* Whether the watched thread has allocated since the watch began. */
bool sl_allocations_on_watched_thread(void);

/* Forgets the code, classes and threads that died, at the end of marking. */
void sl_allocations_sweep(bool full);

/* Replaces each piece of code, class and thread that is held weakly with what `visit` returns for
 * it. */
void sl_allocations_visit(sl_visitor *visit);

#endif
