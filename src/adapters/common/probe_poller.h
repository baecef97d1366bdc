/* A thread that looks for tracers ten times a second, since nothing tells a process that one has
 * come or gone. That lets an adapter keep its hooks off. A forked child has no such thread. */
#ifndef SL_ADAPTERS_COMMON_PROBE_POLLER_H
#define SL_ADAPTERS_COMMON_PROBE_POLLER_H

/* Has the thread call `look`, from any other thread. If it can't be started, stderr says so. */
void sl_probe_poller_start(void (*look)(void));

/* Ends the calls, if there are any, and waits for one that is under way. */
void sl_probe_poller_stop(void);

#endif
