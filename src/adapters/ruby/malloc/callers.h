/* Finds the Ruby stack, thread and label of a malloc.
 *
 * A thread that holds the GVL reads its own at once. One that has released it, or is in the GC,
 * leaves that to a job, which runs before its C method returns. */
#ifndef SL_RUBY_MALLOC_CALLERS_H
#define SL_RUBY_MALLOC_CALLERS_H

#include "adapters/native/runtime.h"

/* The callbacks of an `sl_malloc_runtime`. They need `sl_jobs_allow_native_threads`. */
sl_malloc_caller sl_callers_locate(void);
void sl_callers_request_stack(void);
bool sl_callers_is_collecting(void);

/* Gives waiting blocks their stacks. For a job, within the session. */
void sl_callers_resolve(void);

#endif
