/* A process's side of `slotlight ctl`: two native threads that sleep until a request comes.
 *
 * The listener has a table of descriptors of its own. So the program can't see its socket, close
 * it, or pass it on by fork or exec, and it goes when the process does. For the same reason that
 * thread may not call a runtime or a recorder. The dispatcher shares the program's descriptors, and
 * gets each request to a thread that can act on it. Call these from any other thread. */
#ifndef SL_ADAPTERS_COMMON_CONTROL_H
#define SL_ADAPTERS_COMMON_CONTROL_H

#include "adapters/common/control_actions.h"

/* Starts both threads, once in each process or forked child. If it can't, `ctl` finds nobody. */
void sl_control_listen(const sl_control_host *host);

/* Closes the socket and ends both threads, until the next `sl_control_listen`. If the process has
 * no descriptor to spare for that, they stay and refuse every request. */
void sl_control_switch_off(void);

/* Acts on the request that waits, if one does and its caller has not given up, or else ends a
 * recording whose lease has lapsed. */
void sl_control_serve(void);

#endif
