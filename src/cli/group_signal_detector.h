/* Tells a signal that was sent to the launcher from one that was sent to its whole process group or
 * service. The program has had the second kind already, and many take a second TERM as "quit now".
 *
 * The detector is an idle process beside them, which gets only that kind. */
#ifndef SL_CLI_GROUP_SIGNAL_DETECTOR_H
#define SL_CLI_GROUP_SIGNAL_DETECTOR_H

#include <stdbool.h>
#include <sys/types.h>

typedef struct {
    pid_t pid;
    int socket; /* -1 if there is no detector */
} sl_group_signal_detector;

/* Starts the detector. All signals must be blocked. `command` is the tail of this process's
 * arguments. */
sl_group_signal_detector sl_group_signal_detector_start(char **command);

/* Whether the detector got this signal too. Each delivery answers one question. */
bool sl_group_signal_detector_saw(sl_group_signal_detector detector, int signal_number);

void sl_group_signal_detector_stop(sl_group_signal_detector detector);

#endif
