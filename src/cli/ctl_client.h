/* Finds the processes that listen for `slotlight ctl`, and asks them. */
#ifndef SL_CLI_CTL_CLIENT_H
#define SL_CLI_CTL_CLIENT_H

#include "base/vector.h"
#include "config/control_message.h"

/* What a process answered. It points into itself, so it can't be copied. */
typedef struct {
    sl_control_message message;
    sl_control_packet packet;
} sl_ctl_answer;

/* Whether a word is a pid. It says nothing if not. */
bool sl_ctl_parse_pid(const char *text, int *pid);

/* The pids, as ints in order, of the descendants that seem to listen. The caller frees them. */
sl_vector sl_ctl_descendants(int pid);

/* Sends a request, unless the process does not listen. Any other failure is an answer. The process
 * has `seconds` to begin, and ten times as long to finish. */
bool sl_ctl_ask(int pid, const sl_control_packet *request, uint32_t seconds, sl_ctl_answer *answer);

/* Says why a process does not listen, and returns false. */
bool sl_ctl_explain_silence(int pid);

#endif
