/* One thread that runs a few jobs ten times a second: it looks for tracers, since nothing tells a
 * process that one has come or gone, and writes checkpoints. A forked child has no thread and no
 * jobs. Callable from any thread that holds no lock which a job takes. */
#ifndef SL_ADAPTERS_COMMON_POLLER_H
#define SL_ADAPTERS_COMMON_POLLER_H

typedef enum {
    SL_POLL_TRACERS,
    SL_POLL_CHECKPOINTS,
    SL_POLL_JOBS,
} sl_poll_job;

/* Starts running a job, which must not call malloc. If no thread can be had, it says so on stderr.
 */
void sl_poller_start(sl_poll_job job, void (*run)(void));

/* Stops a job, if it was started. It is not running when this returns. */
void sl_poller_stop(sl_poll_job job);

#endif
