/* Tells where SGen put a new object, inside the allocation callback. It needs no recording. */
#ifndef SL_ADAPTERS_MONO_ALLOCATION_PATH_H
#define SL_ADAPTERS_MONO_ALLOCATION_PATH_H

#include "adapters/mono/layout.h"

typedef enum {
    SL_ALLOCATED_NURSERY,
    SL_ALLOCATED_LARGE,
    SL_ALLOCATED_PINNED,
    SL_ALLOCATED_MATURE,
    SL_ALLOCATED_DEGRADED,
    SL_ALLOCATED_OLD, /* pinned, mature or degraded, after a failed self-test */
    SL_ALLOCATION_PATHS,
} sl_allocation_path;

typedef struct {
    MonoObject *object;
    size_t size;
    sl_allocation_path path;
    uint32_t tlab_bytes; /* of the TLAB that it is the first in, or 0 */
} sl_new_object;

/* Finds a new object's size and allocation path. Call it before anything else, since a GC clears
 * the TLAB. `*tlab` is the calling thread's or NULL, and is set once known. It is a safepoint. */
sl_new_object sl_allocation_path_find(MonoObject *object, const sl_tlab **tlab);

#endif
