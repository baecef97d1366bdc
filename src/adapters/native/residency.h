/* Asks the kernel how much of the big sampled blocks was never touched. Malloc counts that as in
 * use, but it is not resident. Call it without the lock. */
#ifndef SL_NATIVE_RESIDENCY_H
#define SL_NATIVE_RESIDENCY_H

#include "slotlight/pages.h"

/* Adds to a census's untouched bytes. With no samples that is nothing. */
void sl_residency_add_to(sl_heap_census *census);

#endif
