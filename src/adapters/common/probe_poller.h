/* Nothing tells a process that a tracer has come or gone, so one thread looks ten times a second.
 * That lets an adapter keep its hooks off while nobody listens. A forked child has no lookout. */
#ifndef SL_ADAPTERS_COMMON_PROBE_POLLER_H
#define SL_ADAPTERS_COMMON_PROBE_POLLER_H

/* Does nothing if it is running. If no thread can be had, it says so on stderr. */
void sl_probe_poller_start(void (*look)(void));

/* Afterwards `look` is not running. The lookout need not have been. */
void sl_probe_poller_stop(void);

#endif
