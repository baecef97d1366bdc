/* Has the command write this process's text report, so that no analysis runs in the program. */
#ifndef SL_CONFIG_REPORTER_H
#define SL_CONFIG_REPORTER_H

#include "config/settings.h"

/* Where other recordings went to make way for a new one. Each is empty if none did. */
typedef struct {
    char before_exec[PATH_MAX]; /* that of the program that this one replaced */
    char archive[PATH_MAX];     /* the folder of an earlier run's */
} sl_file_moves;

/* The recorder calls it as it opens a file, so that the next report can follow the moved ones. */
void sl_reporter_note_moves(const sl_file_moves *moves);

/* When a recording starts; inside a GC too. Does nothing unless the settings ask for a report. */
void sl_reporter_begin(const sl_settings *settings, const char *recording);

/* These two follow the recording's close. */
void sl_reporter_write_now(void);

/* `fatal_signal` is the one that the process is about to kill itself with, or 0. */
void sl_reporter_write_at_exit(int fatal_signal);

#endif
