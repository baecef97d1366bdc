/* Connects to a process's socket as a process beside it would: from its network and pid namespaces,
 * and as its user. A process answers `ctl` to nobody else. */
#ifndef SL_REMOTE_PEER_H
#define SL_REMOTE_PEER_H

#include <stdbool.h>
#include <sys/socket.h>

/* Returns a non-blocking SOCK_SEQPACKET socket, or -1. */
int sl_peer_connect(const struct sockaddr *address, socklen_t size);

/* Connects as the peer of a process, or returns -1. Another user's takes root's rights. */
int sl_peer_connect_as(int pid, const struct sockaddr *address, socklen_t size);

/* Whether this process has those rights. It tries all but the connection. */
bool sl_peer_is_possible(int pid);

#endif
