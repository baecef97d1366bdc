/* A file of /proc that stays open, since opening it from a background thread would take a
 * descriptor number from under the program. It calls no malloc. Not thread-safe. */
#ifndef SL_BASE_PROC_FILE_H
#define SL_BASE_PROC_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* It must start zeroed. */
typedef struct {
    bool is_open;
    int fd;
    dev_t device;
    ino_t inode;
} sl_proc_file;

/* Opens the file, unless it still is open: a daemon may have closed the descriptor, and used its
 * number again. Call it before each series of reads. */
bool sl_proc_file_keep_open(sl_proc_file *file, const char *path);

/* Reads the file's start as a string, which is empty on any failure. */
void sl_proc_file_read_text(sl_proc_file *file, const char *path, char *text, size_t capacity);

void sl_proc_file_close(sl_proc_file *file);

/* The bytes of a line such as "VmRSS: 12 kB", or 0 if the text has no such key. */
uint64_t sl_proc_text_bytes(const char *text, const char *key);

#endif
