/* Keeps a mapped recording from killing the program with SIGBUS.
 *
 * Reserving space rules out most faults, but not a file that someone truncates, or a copy-on-write
 * file system that fills up. The handler puts a private page under a fault in a guarded range, and
 * passes every other SIGBUS on. */
#ifndef SL_RECORDER_FAULT_GUARD_H
#define SL_RECORDER_FAULT_GUARD_H

#include <stdbool.h>
#include <stddef.h>

typedef struct sl_fault_guard sl_fault_guard;

enum {
    SL_GUARDED_RANGES = 20,
};

/* Returns a new guard, or NULL if there are too many. The other functions accept that. */
sl_fault_guard *sl_fault_guard_add(void);

/* Adds one of at most SL_GUARDED_RANGES ranges. For one thread at a time. */
void sl_fault_guard_cover(sl_fault_guard *guard, void *start, size_t size);

void sl_fault_guard_remove(sl_fault_guard *guard);

bool sl_fault_guard_has_tripped(const sl_fault_guard *guard);

#endif
