/* Starts, forks and stops the process's one recording, and with it each feature in one list. Call
 * these in the main Ractor, outside any hook and outside the session. */
#ifndef SL_RUBY_API_LIFECYCLE_H
#define SL_RUBY_API_LIFECYCLE_H

#include "adapters/ruby/core/session.h"

/* Sets up jobs, hooks and the fork handler, once, when the extension loads. */
void sl_lifecycle_load(void);

/* Makes the calls into Ruby that a start or a snapshot needs, any of which can raise or switch
 * threads. A C method must be on top of the stack. */
void sl_lifecycle_prepare(void);

/* Starts a recording with the settings in `sl_session`. It neither raises nor switches threads. */
void sl_lifecycle_start(void);

/* Writes which Ruby and which program a recording is of. */
void sl_lifecycle_describe(sl_recorder *recorder);

/* Takes a snapshot into the recording. `prepared` is from `sl_snapshots_prepare`. */
bool sl_lifecycle_snapshot(VALUE prepared, bool with_strings);

/* Runs the closing collection, sizes its survivors and takes any snapshot. It runs finalizers. */
void sl_lifecycle_collect_last(void);

/* Gives the recording its events again, after `sl_hooks_remove_all`. */
void sl_lifecycle_resubscribe(void);

/* Closes the file, and takes off the recording's hooks. */
void sl_lifecycle_stop(void);

#endif
