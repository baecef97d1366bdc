/* Reads the process's resident memory and the kernel's high-water mark of it. The file stays open,
 * since opening it from a background thread would take a descriptor number from under the program.
 * It calls no malloc. Not thread-safe. */
#ifndef SL_BASE_MEMORY_STATUS_H
#define SL_BASE_MEMORY_STATUS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct {
    bool is_open;
    int fd;
    dev_t device;
    ino_t inode;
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
