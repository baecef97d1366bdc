/* Questions to the process's malloc. Callable from any thread and inside a GC. */
#ifndef SL_BASE_ALLOCATOR_H
#define SL_BASE_ALLOCATOR_H

#include <stdint.h>

/* These values are stored in recordings. */
typedef enum {
    SL_ALLOCATOR_UNKNOWN = 0,
    SL_ALLOCATOR_GLIBC = 1,
    SL_ALLOCATOR_JEMALLOC = 2,
} sl_allocator_kind;

/* All 0 for an unknown one. */
typedef struct {
    sl_allocator_kind kind;
    uint64_t used_bytes;
    uint64_t free_bytes;   /* what it has from the kernel and is not using */
    uint64_t mapped_bytes; /* glibc: used, outside the arenas; jemalloc: all that may be resident */
} sl_allocator_usage;

/* glibc walks all its free chunks for this, and holds up other threads' mallocs meanwhile. */
sl_allocator_usage sl_allocator_ask(void);

#endif
