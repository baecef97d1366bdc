/* The files on this machine that name a recording's C code. Each is read once, and kept until the
 * command ends. Not thread-safe. */
#ifndef SL_READER_LIBRARIES_H
#define SL_READER_LIBRARIES_H

#include "reader/debug_info.h"

typedef struct sl_library sl_library;

/* Whether it is C's or C++'s own library. */
bool sl_library_is_standard(const char *path);

/* Returns NULL unless the very build that was recorded is here, or its debug information. A library
 * that has no build id must not have changed since `start_unix_ns`. */
sl_library *sl_library_find(const char *path, const char *build_id, uint64_t start_unix_ns);

/* Returns a vector of `sl_source_place`, which is valid until the next call: the function of a
 * call, and then those that are inlined there. The call returns to `address`, in a function that
 * starts at `function`. */
const sl_vector *sl_library_places(sl_library *library, uint32_t function, uint32_t address);

#endif
