/* Gives a recording and its pieces their names. No file is ever overwritten: one that has to give
 * up its name gets another first. Functions return 0 or an errno. */
#ifndef SL_RECORDER_OUTPUT_H
#define SL_RECORDER_OUTPUT_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

#include "files/reporter.h"

enum {
    /* The errno for a file that is someone's data. */
    SL_OUTPUT_IS_FOREIGN = -2,
};

typedef struct {
    int fd;
    bool is_new; /* there was no file of this name before */
    char path[PATH_MAX];
} sl_output;

/* Opens and locks a file with only its header in it. If that fails, `path` is the last name tried.
 * `sl_recorder_options` states the naming rules. `moves` must be zeroed. */
int sl_output_claim(sl_output *output, const char *pattern, uint64_t run, sl_file_moves *moves);

/* Undoes a claim, for a recording that can't begin. The descriptor stays open. */
void sl_output_discard(const sl_output *output);

/* Corrects `path` if it no longer leads to `own`, the recording's file: a new run may have archived
 * that, or something else may have taken its name. */
void sl_output_follow(sl_output *output, const struct stat *own, const char *pattern, uint64_t run);

/* Claims a file beside `path`, under a name that no reader is given. */
int sl_output_claim_next(sl_output *next, const char *path, uint64_t run);

/* Gives `path` to `next`, and the file that had it the name of the piece `number`. */
int sl_output_rotate(const sl_output *next, const char *path, unsigned number);

#endif
