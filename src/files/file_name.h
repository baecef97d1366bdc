/* The names that a process tries in turn for a file of its own. */
#ifndef SL_FILES_FILE_NAME_H
#define SL_FILES_FILE_NAME_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    SL_FILE_NAME_ATTEMPTS = 100000,
};

/* Makes a name to try. "a.slot" gives a.slot, a-41.slot, a-41-2.slot; "a-$PID.slot" gives
 * a-41.slot, a-41-2.slot. Attempts count from 0. Returns false if the name is too long. */
bool sl_file_name(char path[PATH_MAX], const char *pattern, unsigned attempt);

/* Whether the name of that attempt may be taken from an earlier run. */
bool sl_file_name_may_replace(const char *pattern, unsigned attempt);

/* Names a finished piece. "a.slot" gives a.000007.slot, and if that is taken a.000007-2.slot. */
bool sl_file_name_of_piece(char piece[PATH_MAX], const char *path, unsigned number,
                           unsigned attempt);

/* Names a piece until its opening is whole. "a.slot" gives a.slot.next, then a.slot.next-2. */
bool sl_file_name_of_next_piece(char next[PATH_MAX], const char *path, unsigned attempt);

/* Whether any process could have made this name of the pattern. Neither has a folder. */
bool sl_file_name_fits(const char *name, const char *pattern, bool *is_piece);
bool sl_file_name_fits_next_piece(const char *name, const char *pattern);

/* The pid that was added to a name that fits a pattern without $PID, or 0. */
uint64_t sl_file_name_pid(const char *name, const char *pattern);

#endif
