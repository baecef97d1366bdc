/* Names the roots of the heap. Mono says what a range of roots is only when it registers it. */
#ifndef SL_ADAPTERS_MONO_ROOTS_H
#define SL_ADAPTERS_MONO_ROOTS_H

#include "adapters/mono/fields.h"

/* Before the runtime starts. */
void sl_roots_start(void);

/* Notes the ranges as they are now. Returns false if memory runs out. */
bool sl_roots_copy_ranges(void);

/* Names the root at `slot`, and returns whether it is a last resort. The thread can be parked. */
bool sl_roots_name(uintptr_t slot, char name[SL_FIELD_NAME_MAX]);

void sl_roots_free_copy(void);

#endif
