/* Decides when the one snapshot of `--snapshot-at` is due, and records how full the container is.
 * It knows no runtime. docs/killed.md has the rules.
 *
 * Processes that share a limit meet through locks on its cgroup's files, so they need no file of
 * their own. One lock is the turn, and the length of another says how big each process is. */
#ifndef SL_ADAPTERS_COMMON_THRESHOLD_H
#define SL_ADAPTERS_COMMON_THRESHOLD_H

#include <stdbool.h>

#include "config/settings.h"

/* Finds the container's limit, on one of the program's threads, before a recording opens. */
void sl_threshold_attach(sl_threshold_setting wanted);

/* Starts to watch, also in a forked child. For as long as the snapshot is due, the poller's thread
 * calls `request`, with the number of calls in a row before this one. With an `obstacle`, or one of
 * its own, it only says why there will be no snapshot. */
void sl_threshold_open(sl_recorder *recorder, void (*request)(unsigned repeats),
                       const char *obstacle);
void sl_threshold_close(void);

/* Returns true if the snapshot is still due and no other process of the container is taking one.
 * The caller then takes it, and calls `sl_threshold_end` with NULL or with why it could not. */
bool sl_threshold_begin(void);
void sl_threshold_end(const char *failure);

#endif
