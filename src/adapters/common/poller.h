/* One thread that runs a few tasks ten times a second: it looks for tracers, since nothing tells a
 * process that one has come or gone, and writes sampled blocks, checkpoints and titles. A forked
 * child has no thread and no tasks. Callable from any thread that holds no lock which a task takes.
 */
#ifndef SL_ADAPTERS_COMMON_POLLER_H
#define SL_ADAPTERS_COMMON_POLLER_H

typedef enum {
    SL_POLL_THRESHOLD, /* five times as often, since memory can grow by a gigabyte a second */
    SL_POLL_TRACERS,
    SL_POLL_BLOCKS,
    SL_POLL_CHECKPOINTS,
    SL_POLL_TITLE,
    SL_POLL_TASKS,
} sl_poll_task;

/* Starts running a task, which must not call malloc. If no thread can be had, it says so on stderr.
 */
void sl_poller_start(sl_poll_task task, void (*run)(void));

/* Stops a task, if it was started. It is not running when this returns. */
void sl_poller_stop(sl_poll_task task);

#endif
