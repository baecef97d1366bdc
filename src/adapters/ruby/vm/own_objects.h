/* Keeps the objects that Slotlight itself makes out of recordings and counts. */
#ifndef SL_RUBY_VM_OWN_OBJECTS_H
#define SL_RUBY_VM_OWN_OBJECTS_H

#include <stdbool.h>
#include <stdint.h>

#include "adapters/ruby/vm/ruby_api.h"

/* The thread that is making Slotlight's own objects, or 0. */
extern VALUE sl_own_allocations_thread;

static inline bool sl_is_own_allocation(void)
{
    return sl_own_allocations_thread && sl_own_allocations_thread == rb_thread_current();
}

/* Interns the symbols that counting needs, when the extension loads. */
void sl_own_objects_prepare(void);

/* Calls `make`, and takes its objects for Slotlight's own. It must call no method, so that no other
 * thread runs. */
VALUE sl_own_objects_make(VALUE (*make)(VALUE), VALUE argument);

/* Returns GC.stat's total of objects, less Slotlight's own and those that it counts twice. */
uint64_t sl_objects_allocated_by_program(void);

/* Returns how many objects compaction has moved, which from 3.4 GC.stat counts as allocated and
 * freed. */
uint64_t sl_objects_counted_twice(void);

#endif
