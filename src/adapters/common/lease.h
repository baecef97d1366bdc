/* A recording that `slotlight attach` starts is leased: it ends by itself unless the command keeps
 * renewing it. A forked child inherits the lease. Callable from any thread. */
#ifndef SL_ADAPTERS_COMMON_LEASE_H
#define SL_ADAPTERS_COMMON_LEASE_H

#include <stdbool.h>
#include <stdint.h>

/* Notes the lease of the recording that has just begun. An id of 0 is none. */
void sl_lease_set(uint64_t id);

/* The present lease's id, or 0. */
uint64_t sl_lease_id(void);

/* Does nothing for another id than the present one. */
void sl_lease_renew(uint64_t id);

/* Counts a second in which a renewal could have been heard. It goes by no clock, so a process that
 * was stopped or busy with a request does not lose its lease. */
void sl_lease_count_second(void);

bool sl_lease_has_lapsed(void);

#endif
