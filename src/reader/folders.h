/* The recordings that a folder stands for: the .slot files in it. */
#ifndef SL_READER_FOLDERS_H
#define SL_READER_FOLDERS_H

#include <stdbool.h>

#include "base/vector.h"

/* Adds a copy of a path to a vector of strings or, if it is a folder, the paths of its recordings.
 * Fails if a folder has none. */
bool sl_folders_add(sl_vector *paths, const char *path);

/* Adds the paths of all recordings in the present folder that are of the run whose process began
 * last, if there are any. */
void sl_folders_add_latest_run(sl_vector *paths);

/* Replaces each folder in a vector of strings by its recordings. Fails if one has none. */
bool sl_folders_expand(sl_vector *paths);

#endif
