/* The processes that share a memory limit: what they use together, which of them is the biggest,
 * and whose turn it is. They agree through locks on their cgroup's folder, so no file is made, and
 * a process that is killed leaves nothing behind. It calls no malloc. Not thread-safe. */
#ifndef SL_BASE_CONTAINER_H
#define SL_BASE_CONTAINER_H

#include "base/memory_limit.h"
#include "base/proc_file.h"

/* It must start zeroed, but for its limit. */
typedef struct {
    sl_memory_limit limit;
    sl_proc_file folder;
    sl_proc_file usage;
    sl_proc_file statistics;
    char path[PATH_MAX + 32];
    char text[8192];
} sl_container;

/* The bytes that count against the limit and that the kernel can't take back, which is all but
 * cached files. It is 0 if that can't be read. */
uint64_t sl_container_used_bytes(sl_container *container);

/* Tells the others this process's size, and returns whether none has told a bigger one. */
bool sl_container_is_biggest(sl_container *container, uint64_t own_bytes);

/* Returns false while another process has the turn. */
bool sl_container_take_turn(sl_container *container);
void sl_container_end_turn(sl_container *container);

/* Withdraws this process's size. A forked child must call it before any other function. */
void sl_container_close(sl_container *container);

#endif
