/* Writes a command's result where `-o` says. */
#ifndef SL_CLI_OUTPUT_FILE_H
#define SL_CLI_OUTPUT_FILE_H

#include <stdbool.h>
#include <stdio.h>

/* Writes bytes to a file, or to standard output for "-". It never overwrites a recording. */
bool sl_output_file_write(const char *path, const char *bytes, size_t size);

/* Opens a file, or standard output for "-", for a result that is written as it is made. It never
 * overwrites a recording. */
FILE *sl_output_file_open(const char *path);

/* Closes what `sl_output_file_open` opened. Fails unless all was written. */
bool sl_output_file_close(FILE *out, const char *path);

#endif
