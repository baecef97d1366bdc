#include "util/task.h"

static void *run_task(void *context)
{
    sl_task *task = context;
    task->run(task->context);
    return NULL;
}

void sl_task_start(sl_task *task, void (*run)(void *context), void *context)
{
    *task = (sl_task){.run = run, .context = context};
    task->has_thread = pthread_create(&task->thread, NULL, run_task, task) == 0;
    if (!task->has_thread)
        run(context);
}

void sl_task_wait(sl_task *task)
{
    if (task->has_thread)
        pthread_join(task->thread, NULL);
    task->has_thread = false;
}
