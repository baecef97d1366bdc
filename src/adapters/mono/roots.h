/* Names the roots of the heap. Mono says what a range of roots is only when it registers it. */
#ifndef SL_ADAPTERS_MONO_ROOTS_H
#define SL_ADAPTERS_MONO_ROOTS_H

#include "adapters/mono/fields.h"

/* Starts following the ranges. Call it as Mono loads the module. */
void sl_roots_start(void);

/* Copies the ranges for `sl_roots_name`, on one thread at a time. Returns false without memory. */
bool sl_roots_copy_ranges(void);

/* Names the root at `slot`, and returns whether it is a last resort. It is a safepoint. */
bool sl_roots_name(uintptr_t slot, char name[SL_FIELD_NAME_MAX]);

void sl_roots_free_copy(void);

#endif
