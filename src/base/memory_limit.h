/* The memory limit of the process's container. It opens files and calls malloc, so it is for the
 * program's own threads. */
#ifndef SL_BASE_MEMORY_LIMIT_H
#define SL_BASE_MEMORY_LIMIT_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t bytes; /* or 0 if there is none */
    bool is_version_1;
    char folder[PATH_MAX]; /* of the cgroup that has it, or else of the nearest that is mounted */
} sl_memory_limit;

/* Finds the least limit of the process's cgroup and its ancestors, of version 1 or 2. `process` is
 * the folder with the files `cgroup` and `mountinfo`: "/proc/self". */
void sl_memory_limit_find(const char *process, sl_memory_limit *limit);

/* Returns the bytes of the limit that `sl_memory_limit_find` finds. */
uint64_t sl_memory_limit_read(const char *process);

#endif
