/* Has the command write this process's text report, so that no analysis runs in the program.
 * For one thread at a time. */
#ifndef SL_FILES_REPORTER_H
#define SL_FILES_REPORTER_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *pattern; /* of the report's name, or empty for no report */
    uint64_t run;
    bool has_top;
    uint32_t top;
} sl_reporter_options;

/* Where other recordings went to make way for a new one. Each is empty if none did. */
typedef struct {
    char before_exec[PATH_MAX]; /* that of the program that this one replaced */
    char archive[PATH_MAX];     /* the folder of an earlier run's */
} sl_file_moves;

/* Notes what the recorder moved as it opened a file, so that the next report can follow it. */
void sl_reporter_note_moves(const sl_file_moves *moves);

/* Claims the report's file as a recording starts. It may be called inside a GC. */
void sl_reporter_begin(sl_reporter_options options, const char *recording);

/* Writes the report of a recording that has been closed. */
void sl_reporter_write_now(void);

/* Writes the report of a closed recording once the exit status is known. `fatal_signal` is the one
 * that the process is about to kill itself with, or 0. */
void sl_reporter_write_at_exit(int fatal_signal);

#endif
