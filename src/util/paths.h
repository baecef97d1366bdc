/* Paths as people read them. */
#ifndef SL_UTIL_PATHS_H
#define SL_UTIL_PATHS_H

/* A path without the present directory. The result points into `path`. */
const char *sl_shorten_path(const char *path);

#endif
