/* Loads the extension into a running Ruby. The main thread is stopped for a moment, to queue a
 * postponed job, which takes no lock. Ruby runs the job at its next safe point.
 *
 * The job runs in any frame, even that of a file being compiled. So loading defines no constant,
 * which would call the program's hooks, and makes no proc, which would capture the frame. */
#ifndef SL_REMOTE_LOADER_H
#define SL_REMOTE_LOADER_H

#include "remote/target.h"

/* Returns once the process listens for `ctl`. `path` is the extension's, as the process sees it.
 * After `seconds`, or a signal that has a handler, it withdraws the job and fails.
 *
 * The work is done by a child in a session of its own. So killing or suspending the command does
 * not catch the thread stopped, and the job is withdrawn then too. */
bool sl_loader_load(const sl_target *target, const char *path, uint32_t seconds);

#endif
