/* Counts each new object, with its class, stack and path, on the thread that made it. */
#ifndef SL_ADAPTERS_MONO_ALLOCATIONS_H
#define SL_ADAPTERS_MONO_ALLOCATIONS_H

#include <stdbool.h>

/* While Mono loads the module, which is the only time at which it can switch its allocator. */
void sl_mono_allocations_start(void);

/* From any thread. Where objects are not counted, the callback is on only while a tracer wants
 * them. */
void sl_mono_allocations_listen(bool is_traced);

#endif
