/* What the thread that holds the GVL is doing, for the time sampler to see. */
#ifndef SL_RUBY_CORE_ACTIVITY_H
#define SL_RUBY_CORE_ACTIVITY_H

#include <stdatomic.h>

#include "slotlight/slotlight.h"

extern _Atomic sl_thread_state sl_activity;

/* Returns what it was, for the caller to put back. */
static inline sl_thread_state sl_activity_switch(sl_thread_state activity)
{
    sl_thread_state before = atomic_load_explicit(&sl_activity, memory_order_relaxed);
    atomic_store_explicit(&sl_activity, activity, memory_order_relaxed);
    return before;
}

#endif
