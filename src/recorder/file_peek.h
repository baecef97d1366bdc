/* What the first and last bytes of a file say. The recorder asks before it moves or deletes one. */
#ifndef SL_RECORDER_FILE_PEEK_H
#define SL_RECORDER_FILE_PEEK_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    bool is_recording; /* if not, the rest is 0 */
    bool is_locked;
    bool has_end;
    uint64_t run;
    uint64_t pid;
    uint64_t start_unix_ns;
    unsigned piece;            /* 0 if the recording is one file */
    char output[NAME_MAX + 1]; /* the name that was asked for, or empty if the file doesn't say */
} sl_file_peek;

sl_file_peek sl_file_peek_of(int fd);

/* Peeks at the file of that path. A symbolic link is no recording. */
sl_file_peek sl_file_peek_at(const char *path);

#endif
