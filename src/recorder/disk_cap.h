/* Keeps all the recordings of one output and its archive under a size, by deleting the oldest.
 * Processes don't talk to each other: each leaves room for every file that is being written to
 * become a whole piece. */
#ifndef SL_RECORDER_DISK_CAP_H
#define SL_RECORDER_DISK_CAP_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t bytes;
    const char *pattern;  /* the output, with any $PID */
    uint64_t piece_bytes; /* at which a piece is to end; lowered to what the cap allows */
    uint64_t least_piece_bytes;
    uint64_t overshoot; /* by how much a piece can pass its size */
} sl_disk_cap;

/* Deletes recordings until the caller's next piece fits under the cap. Returns false if it can't.
 */
bool sl_disk_cap_enforce(sl_disk_cap *cap);

#endif
