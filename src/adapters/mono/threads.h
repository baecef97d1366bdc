/* Follows the start, name and end of each thread, and gives it a mutator. For any thread. */
#ifndef SL_ADAPTERS_MONO_THREADS_H
#define SL_ADAPTERS_MONO_THREADS_H

#include "adapters/mono/mutators.h"

/* Subscribes to Mono's thread events. Call it as Mono loads the module. */
void sl_mono_threads_start(void);

/* Drops the ids that a stopped recording gave to names. */
void sl_mono_threads_forget_names(void);

/* Names all threads in a recording that starts late, before any of them counts an object. */
void sl_mono_threads_name_all(void);

/* Returns the calling thread's mutator, which it sets up if need be. NULL when memory runs out. */
sl_mutator *sl_mono_threads_adopt(void);
static inline sl_mutator *sl_mono_threads_own(void)
{
    return sl_own_mutator ? sl_own_mutator : sl_mono_threads_adopt();
}

/* Retires the names of ended threads. Call it just after a collection is recorded, so that the next
 * one finds all of their objects. */
void sl_mono_threads_retire_ended(void);

#endif
