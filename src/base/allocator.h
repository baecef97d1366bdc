/* Questions to the process's malloc. Callable from any thread and inside a GC. */
#ifndef SL_BASE_ALLOCATOR_H
#define SL_BASE_ALLOCATOR_H

#include <stdint.h>

/* What malloc has from the kernel and is not using, or -1 unless it is glibc's or jemalloc.
 * glibc walks all its free chunks for this, and holds up other threads' mallocs meanwhile. */
int64_t sl_allocator_free_bytes(void);

#endif
