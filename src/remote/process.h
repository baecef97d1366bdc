/* What /proc says of another process. Ids are as this process's namespaces have them. */
#ifndef SL_REMOTE_PROCESS_H
#define SL_REMOTE_PROCESS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/vector.h"

typedef struct {
    char state; /* as ps shows the main thread's, or 0 if there is no such process */
    int leader; /* the process, if this is one of its threads */
    int parent;
    int tracer;
    int threads;
    int inner_pid; /* the pid that it knows itself by */
    long user, group;
    uint64_t resident_bytes;
    bool has_shadow_stack;
} sl_process_status;

sl_process_status sl_process_status_of(int pid);

/* False for a zombie too, once its last thread has ended and so has let go of its files. */
bool sl_process_is_alive(int pid);

/* Opens one of its files in /proc, or returns -1 with errno set. */
int sl_process_open(int pid, const char *name, int flags);

/* Whether an entry such as "root" or "ns/net" leads to the same as this process's own. */
bool sl_process_shares(int pid, const char *name);

/* The pids, as ints, of its children and then of theirs. The caller frees them. */
sl_vector sl_process_descendants(int pid);

/* Appends to a vector of pids those of their descendants that it lacks. */
void sl_process_add_descendants(sl_vector *pids);

/* The value that a variable had when it started, or NULL. The caller frees it. */
char *sl_process_variable(int pid, const char *name);

/* The CPU time of all its threads. */
uint64_t sl_process_cpu_ns(int pid);

#endif
