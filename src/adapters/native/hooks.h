/* The functions that stand in for the allocator's. Most calls only count bytes down to the next
 * sample, and test one byte of the filter. They go on working after they are uninstalled.
 *
 * They test the address that malloc returns too: one that is given out again was freed, even
 * through a pointer to `free` that the program copied before the start. */
#ifndef SL_NATIVE_HOOKS_H
#define SL_NATIVE_HOOKS_H

#include <stdbool.h>
#include <stdint.h>

/* Finds the allocator. Returns the address of its malloc, or 0. */
uintptr_t sl_malloc_hooks_prepare(void);

/* Returns 0 or an errno. */
int sl_malloc_hooks_install(void);
void sl_malloc_hooks_uninstall(void);

/* Draws every thread's next gap anew, so that a child's samples are not its parent's. */
void sl_malloc_hooks_reseed(void);

/* Has the calling thread's next block sampled, for the self-test. */
void sl_malloc_hooks_sample_next(void);

#endif
