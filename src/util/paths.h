/* Paths as people read them, and those of the command's own files. */
#ifndef SL_UTIL_PATHS_H
#define SL_UTIL_PATHS_H

/* A path without the present directory. The result points into `path`. */
const char *sl_shorten_path(const char *path);

/* The path of `name` in the command's own folder. The caller frees it. */
char *sl_path_beside_command(const char *name);

#endif
