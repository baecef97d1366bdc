/* Samples the process's malloc by bytes, for any runtime. docs/architecture.md has the design.
 *
 * An adapter installs it, and then opens and closes it for each recorder. It makes those calls one
 * at a time, outside any malloc and without the recorder's lock. In a forked child the sampler is
 * still installed, and follows its parent's blocks, but takes no samples until it is closed and
 * opened again. */
#ifndef SL_NATIVE_MALLOC_SAMPLER_H
#define SL_NATIVE_MALLOC_SAMPLER_H

#include "adapters/native/runtime.h"
#include "adapters/native/self_test.h"

/* Redirects the allocator's functions, and runs the self-test on the runtime's wrappers. If that
 * fails it leaves all as it was, and each recording says why. `runtime` must last. */
void sl_malloc_install(const sl_malloc_runtime *runtime, const sl_malloc_wrapper *wrappers,
                       size_t count);

/* Restores the allocator's functions, if they were redirected. */
void sl_malloc_uninstall(void);

/* Begins to sample for a recorder. Returns false if it stands down. */
bool sl_malloc_open(sl_recorder *recorder);

/* Looks for lost blocks, and writes the last changes. It does nothing unless it is open. */
void sl_malloc_close(void);

/* Returns a thread whose blocks wait for their stack, or 0. */
uintptr_t sl_malloc_next_waiter(void);

/* Gives a waiting thread's blocks their stack and their thread's name. Either may be 0. */
void sl_malloc_place(uintptr_t waiter, sl_stack_id stack, sl_name_id thread);

#endif
