/* Owns Mono's allocation callback. It counts each new object, with its class, stack and allocation
 * path, on the thread that made it. The callback is off while nothing counts or observes. */
#ifndef SL_ADAPTERS_MONO_ALLOCATIONS_H
#define SL_ADAPTERS_MONO_ALLOCATIONS_H

#include "adapters/mono/allocation_path.h"

typedef void (*sl_object_observer)(sl_new_object allocation);

/* Starts and stops counting. Mono must have agreed at its start to report objects. */
void sl_mono_allocations_start(void);
void sl_mono_allocations_stop(void);

/* Whether a thread is still counting an object. Ask once a GC has run since the stop. */
bool sl_mono_allocations_are_under_way(void);

/* Has every new object shown to `wanted`, or to nothing if that is NULL. For any thread. */
void sl_mono_allocations_observe(sl_object_observer wanted);

#endif
