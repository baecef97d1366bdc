/* Moves the files of earlier runs into an output's archive. */
#ifndef SL_RECORDER_EARLIER_RUNS_H
#define SL_RECORDER_EARLIER_RUNS_H

#include <limits.h>
#include <stdint.h>

#include "files/archive.h"

/* Moves what other runs left under the names of `output`, which has no $PID, into one folder. The
 * file `output` itself goes last, unless it is empty. `folder` stays as it is if there was nothing
 * to move. Returns 0, or the errno that kept `output` in place. */
int sl_earlier_runs_archive(const char *output, uint64_t own_run, char folder[PATH_MAX]);

/* Tells how the archived run in `folder` ended. */
sl_run_ending sl_earlier_runs_ending(const char *folder, const char *output);

#endif
