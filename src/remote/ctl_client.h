/* Finds the processes that listen for `slotlight ctl`, and asks them. */
#ifndef SL_REMOTE_CTL_CLIENT_H
#define SL_REMOTE_CTL_CLIENT_H

#include "config/control_message.h"

enum {
    SL_CTL_DEFAULT_SECONDS = 10,
};

/* What a process answered. It points into itself, so it can't be copied. */
typedef struct {
    sl_control_message message;
    sl_control_packet packet;
} sl_ctl_answer;

/* Whether a word is a pid. It says nothing if not. */
bool sl_ctl_parse_pid(const char *text, int *pid);

bool sl_ctl_is_listening(int pid);

/* Sends a request, unless the process does not listen. Any other failure is an answer. The process
 * has `seconds` to begin, and ten times as long to finish. */
bool sl_ctl_ask(int pid, const sl_control_packet *request, uint32_t seconds, sl_ctl_answer *answer);

/* Sends a request to a process of any user and container that remote/peer.h can reach. */
bool sl_ctl_ask_as_peer(int pid, const sl_control_packet *request, uint32_t seconds,
                        sl_ctl_answer *answer);

/* Sends a request that has no answer, and does not wait. */
void sl_ctl_tell_as_peer(int pid, const sl_control_packet *request);

/* Says what a process said in its answer, if anything. Returns false if it failed. */
bool sl_ctl_pass_on(int pid, const sl_ctl_answer *answer);

/* Says why a process does not listen, and returns false. `command` is the subcommand and options
 * that would attach to it. */
bool sl_ctl_explain_silence(int pid, const char *command);

#endif
