/* Has the command write this process's text report, so that no analysis runs in the program. */
#ifndef SL_LAUNCH_REPORTER_H
#define SL_LAUNCH_REPORTER_H

#include "launch/settings.h"

/* When a recording starts; inside a GC too. Does nothing unless the settings ask for a report. */
void sl_reporter_begin(const sl_settings *settings, const char *recording);

/* These two follow the recording's close. */
void sl_reporter_write_now(void);

/* `fatal_signal` is the one that the process is about to kill itself with, or 0. */
void sl_reporter_write_at_exit(int fatal_signal);

#endif
