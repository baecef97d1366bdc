/* Writes a command's result where `-o` says. */
#ifndef SL_CLI_SAVING_H
#define SL_CLI_SAVING_H

#include <stdbool.h>
#include <stdio.h>

/* To standard output if `path` is NULL or "-". It never overwrites a recording, and says why it
 * failed. */
bool sl_save(const char *path, const char *bytes, size_t size);

/* The same for a result that is written as it is made. A stream that opened must be closed by
 * `sl_save_close`, which tells whether all was written. */
FILE *sl_save_open(const char *path);
bool sl_save_close(FILE *out, const char *path);

#endif
