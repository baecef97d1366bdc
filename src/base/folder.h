/* Paths, and changes to folders that never replace a file. It uses only libc, and works inside a
 * GC. Functions that return an int return 0 or an errno. */
#ifndef SL_BASE_FOLDER_H
#define SL_BASE_FOLDER_H

#include <limits.h>
#include <stdbool.h>
#include <sys/stat.h>

#include "base/vector.h"

/* Returns what follows the last slash. */
const char *sl_path_name(const char *path);

/* Copies what comes before the last slash, or "." if there is none. */
void sl_path_folder(char folder[PATH_MAX], const char *path);

/* Joins a folder and a name. Returns false if the result is too long. */
bool sl_path_join(char path[PATH_MAX], const char *folder, const char *name);

/* Whether the path leads to the file that `status` is of. */
bool sl_path_leads_to(const char *path, const struct stat *status);

/* Adds the path (char *) of each entry of the folder. They share memory, so add no others to the
 * vector and remove none. It calls no malloc where the thread avoids that. */
int sl_folder_list(const char *folder, sl_vector *paths);
void sl_folder_list_free(sl_vector *paths);

/* Makes the folders that a file's path goes through. */
int sl_folder_make_parents(const char *path);

/* Renames a file, or returns EEXIST if the new name is taken. */
int sl_folder_rename(const char *from, const char *to);

/* Moves a file into `folder` under its own name, or returns EEXIST if that is taken. */
int sl_folder_move_into(const char *path, const char *folder);

/* Opens a file to read and write, making it and its folders if they are missing. With `must_be_new`
 * a name that is taken gives EEXIST. Returns the descriptor, or -1 with errno set. */
int sl_folder_open_file(const char *path, bool must_be_new, bool *is_new);

#endif
