/* The recordings that a folder stands for: the .slot files in it. */
#ifndef SL_READER_FOLDERS_H
#define SL_READER_FOLDERS_H

#include <stdbool.h>

#include "base/vector.h"

/* Adds a copy of a path to a vector of strings or, if it is a folder, the paths of its recordings.
 * Fails if a folder has none. */
bool sl_folders_add(sl_vector *paths, const char *path);

/* Replaces each folder in a vector of strings by its recordings. Fails if one has none. */
bool sl_folders_expand(sl_vector *paths);

#endif
