/* Finds a recording that was named earlier, and that a new run may have archived since. */
#ifndef SL_READER_MOVED_FILES_H
#define SL_READER_MOVED_FILES_H

#include <stdint.h>

/* Returns a new string: where the recording of `run` that had this path is now. That is `path` if
 * nothing better is known, and NULL if it is gone and another run has its name. */
char *sl_moved_file_find(const char *path, uint64_t run);

#endif
