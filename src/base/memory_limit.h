/* The memory limit of the process's container. It opens files and calls malloc, so it is for the
 * program's own threads. */
#ifndef SL_BASE_MEMORY_LIMIT_H
#define SL_BASE_MEMORY_LIMIT_H

#include <stdint.h>

/* Returns the least limit of the process's cgroup and its ancestors, of version 1 or 2, or 0 if
 * there is none. `process` is the folder with the files `cgroup` and `mountinfo`: "/proc/self". */
uint64_t sl_memory_limit_read(const char *process);

#endif
