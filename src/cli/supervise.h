/* Runs a command as if the launcher were not there: same streams, signals and exit status. */
#ifndef SL_CLI_SUPERVISE_H
#define SL_CLI_SUPERVISE_H

#include <stdbool.h>

typedef struct {
    bool has_started; /* if not, one line on stderr has said why */
    int pid;
    int wait_status;
} sl_outcome;

/* Runs a command to its end. Afterwards only stderr is open. */
sl_outcome sl_supervise(char **command);

/* Returns the status to exit with, or dies of the signal that the command died of. */
int sl_outcome_pass_on(sl_outcome outcome);

/* Makes a status as waitpid would give it. musl has no W_EXITCODE. */
static inline int sl_wait_status(int exit_status, int fatal_signal)
{
    return exit_status << 8 | fatal_signal;
}

#endif
