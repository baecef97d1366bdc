/* Runs a function on another core. It must say nothing, and share nothing that changes. */
#ifndef SL_UTIL_TASK_H
#define SL_UTIL_TASK_H

#include <pthread.h>
#include <stdbool.h>

typedef struct {
    void (*run)(void *context);
    void *context;
    pthread_t thread;
    bool has_thread;
} sl_task;

/* The task must not move until it has been waited for. With no thread to be had, it runs at once.
 */
void sl_task_start(sl_task *task, void (*run)(void *context), void *context);

/* Returns once the function has. It also accepts a task that is zeroed, or was waited for. */
void sl_task_wait(sl_task *task);

#endif
