/* The lock on the malloc sampler's tables. Its holder waits for nothing but the real allocator, so
 * it can be taken inside any malloc or free, whatever else the thread holds.
 *
 * No fork handler takes it, since glibc takes its own locks after the handlers. A child that
 * finds it held starts with empty tables. */
#ifndef SL_NATIVE_LOCK_H
#define SL_NATIVE_LOCK_H

#include <stdbool.h>

/* Returns false, without it, where waiting could be for ever: in a signal handler that interrupted
 * the holder, on a thread that has frozen the others, and in a forked child before
 * `sl_malloc_lock_renew`. */
bool sl_malloc_lock(void);
void sl_malloc_unlock(void);

/* Says that the calling thread is about to freeze the others wherever they are, or has let them go
 * on. */
void sl_malloc_note_freezing(bool freezes);
bool sl_malloc_has_frozen_others(void);

/* Makes the lock this process's: before its first use, and in a forked child. Returns false if a
 * thread that fork left behind had it, so that the tables may be half changed. */
bool sl_malloc_lock_renew(void);

#endif
