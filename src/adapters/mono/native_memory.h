/* Samples malloc, for P/Invoke, `Marshal.AllocHGlobal` and Mono's own C code.
 *
 * A malloc may be under any of Mono's locks, so it only saves its thread's stack, and the unwind
 * thread finds the managed caller. */
#ifndef SL_ADAPTERS_MONO_NATIVE_MEMORY_H
#define SL_ADAPTERS_MONO_NATIVE_MEMORY_H

#include "adapters/mono/unwinder.h"

/* Starts, if the settings ask for it. */
void sl_mono_native_memory_start(void);

/* Gives the waiting blocks their stacks. For the unwind thread. */
void sl_mono_native_memory_unwind(sl_unwinder *unwinder);

/* Writes the last changes, and restores malloc. Call it once the unwind thread has stopped. */
void sl_mono_native_memory_stop(void);

#endif
