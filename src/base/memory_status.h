/* Reads the process's resident memory and the kernel's high-water mark of it. It calls no malloc.
 * Not thread-safe. */
#ifndef SL_BASE_MEMORY_STATUS_H
#define SL_BASE_MEMORY_STATUS_H

#include "base/proc_file.h"

typedef struct {
    sl_proc_file file;
    char text[4096]; /* not on the stack, which may be nearly full */
} sl_memory_status;

typedef struct {
    uint64_t resident_bytes;
    uint64_t high_water_bytes; /* since the last fork or exec */
} sl_memory_figures;

/* Both figures are 0 if they can't be read. The status must start zeroed. */
sl_memory_figures sl_memory_status_read(sl_memory_status *status);
void sl_memory_status_close(sl_memory_status *status);

#endif
