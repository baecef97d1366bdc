/* Tells where SGen put a new object, inside the allocation callback. It needs no recording. */
#ifndef SL_ADAPTERS_MONO_BIRTHS_H
#define SL_ADAPTERS_MONO_BIRTHS_H

#include "adapters/mono/layout.h"

typedef enum {
    SL_PATH_NURSERY,
    SL_PATH_LARGE,
    SL_PATH_PINNED,
    SL_PATH_MATURE,
    SL_PATH_DEGRADED,
    SL_PATH_OLD, /* one of the last three */
    SL_PATH_COUNT,
} sl_path;

typedef struct {
    MonoObject *object;
    size_t size;
    sl_path path;
    uint32_t tlab_bytes; /* of the TLAB that it is the first in, or 0 */
} sl_birth;

/* `*tlab` is the calling thread's, or NULL, and is set once that is known. Call this first, since a
 * GC clears the TLAB. The thread can be parked in it. */
sl_birth sl_birth_of(MonoObject *object, const sl_tlab **tlab);

#endif
