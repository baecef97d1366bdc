/* A temporary folder for a process that can't use the command's own files, since it is another
 * user's or in a container. It lies in the process's file system, and only its user may enter it.
 *
 * The process could put anything there. So every step goes by a descriptor and one name, follows no
 * link, and takes only plain files of that user. */
#ifndef SL_REMOTE_PRIVATE_FOLDER_H
#define SL_REMOTE_PRIVATE_FOLDER_H

#include <stdbool.h>
#include <sys/types.h>

#include "base/vector.h"

typedef struct {
    char *path; /* as the process sees it; NULL if there is no folder */
    int parent_fd, fd;
    uid_t user;
    gid_t group;
} sl_private_folder;

/* Whether a process is ours and sees the same files, and so needs none. */
bool sl_private_folder_is_needless(int pid);

bool sl_private_folder_make(sl_private_folder *folder, int pid);

/* Copies a file of ours into it, under the same name. */
bool sl_private_folder_put(const sl_private_folder *folder, const char *path);

/* Opens a file in it to read, or returns -1. */
int sl_private_folder_open(const sl_private_folder *folder, const char *name);

/* Moves its files into a folder of ours, and adds their new paths to `paths`. A file whose name is
 * taken gets a number. One that can't be copied stays, after a line that says where it is. */
bool sl_private_folder_take_files(const sl_private_folder *folder, const char *destination,
                                  sl_vector *paths);

/* Removes the folder if it is empty, and forgets it. */
void sl_private_folder_close(sl_private_folder *folder);

#endif
