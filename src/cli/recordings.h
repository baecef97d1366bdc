/* The recordings that an argument stands for. */
#ifndef SL_CLI_RECORDINGS_H
#define SL_CLI_RECORDINGS_H

#include <stdbool.h>

#include "base/vector.h"

/* Adds a copy of the path to a vector of strings or, if it is a folder, the paths of the .slot
 * files in it. Returns false after one line on stderr if a folder has none. */
bool sl_recordings_add(sl_vector *paths, const char *path);

/* Adds each of some paths as `sl_recordings_add` does. */
bool sl_recordings_add_all(sl_vector *paths, char *const *given, int count);

#endif
