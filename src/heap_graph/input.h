/* A file's bytes, read once from start to end, so that a pipe will do. Gzip is unpacked. */
#ifndef SL_HEAP_GRAPH_INPUT_H
#define SL_HEAP_GRAPH_INPUT_H

#include <stdbool.h>
#include <stdint.h>

#include "base/vector.h"
#include "util/task.h"

typedef struct {
    sl_vector bytes; /* char: those read, less what the caller has taken off */
    const char *path;
    const char *error; /* why the reading stopped early, or NULL */
    bool is_cut;       /* it is gzip, and ended too soon */
    bool is_being_written;
    int fd;
    uint64_t size;
    void *stream;

    /* The next part. Another core reads it ahead, unless that could wait for ever on a pipe. */
    sl_task task;
    struct sl_input_part *next;
} sl_input;

/* Opens a file. The input must be closed even if it has an error. */
sl_input sl_input_open(const char *path);

/* Reads some more into `bytes`. Returns false at the end, or after an error. From the first call
 * on, the input must not move. */
bool sl_input_read(sl_input *input);

void sl_input_close(sl_input *input);

#endif
