/* Picks a recording's file name, so that no process of a run overwrites another's file. */
#ifndef SL_RECORDER_OUTPUT_H
#define SL_RECORDER_OUTPUT_H

#include <limits.h>
#include <stdint.h>

enum {
    /* The errno for a file that is someone's data. */
    SL_OUTPUT_IS_FOREIGN = -2,
};

typedef struct {
    int fd;
    char path[PATH_MAX];
} sl_output;

/* Opens and locks an empty file with only its header in it. Returns 0 or an errno;
 * either way `path` is the last name tried. `sl_recorder_options` states the naming rules. */
int sl_output_claim(sl_output *output, const char *pattern, uint64_t run);

/* The same at `output->path`, in place of any file there. */
int sl_output_claim_piece(sl_output *output, uint64_t run);

#endif
