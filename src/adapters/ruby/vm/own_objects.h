/* Keeps the objects that Slotlight itself makes out of recordings and counts. */
#ifndef SL_RUBY_VM_OWN_OBJECTS_H
#define SL_RUBY_VM_OWN_OBJECTS_H

#include <stdbool.h>
#include <stdint.h>

#include "adapters/ruby/vm/ruby_api.h"

/* The thread that is making some, or 0. */
extern VALUE sl_own_allocations_thread;

static inline bool sl_is_own_allocation(void)
{
    return sl_own_allocations_thread && sl_own_allocations_thread == rb_thread_current();
}

/* Call it outside any hook. */
void sl_own_objects_prepare(void);

/* `make` must call no method, so that no other thread runs. */
VALUE sl_own_objects_make(VALUE (*make)(VALUE), VALUE argument);

/* GC.stat's total, less ours and those below. */
uint64_t sl_objects_allocated_by_program(void);

/* From 3.4, GC.stat counts each object that compaction moves as allocated and freed. */
uint64_t sl_objects_counted_twice(void);

#endif
