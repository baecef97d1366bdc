#include "base/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/block.h"
#include "base/os.h"

const char *sl_path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

void sl_path_folder(char folder[PATH_MAX], const char *path)
{
    int size = (int)(sl_path_name(path) - path);
    snprintf(folder, PATH_MAX, "%.*s", size > 1 ? size - 1 : 1, size ? path : ".");
}

bool sl_path_join(char path[PATH_MAX], const char *folder, const char *name)
{
    return snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX;
}

bool sl_path_leads_to(const char *path, const struct stat *status)
{
    struct stat found;
    return stat(path, &found) == 0 && found.st_dev == status->st_dev &&
           found.st_ino == status->st_ino;
}

/* The paths of one listing share a block, since the ticker's smallest is a page. A byte before
 * each says whether the block starts there. */
static int pack_paths(int fd, const char *folder, sl_vector *packed)
{
    sl_os_directory entries = {.fd = fd};
    for (const char *name = NULL; (name = sl_os_directory_next(&entries));) {
        if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
            continue;
        size_t size = strlen(folder) + strlen(name) + sizeof "/";
        char *entry = sl_vector_extend(packed, 1 + size);
        if (!entry)
            return ENOMEM;
        entry[0] = (char)(entry == packed->items);
        snprintf(entry + 1, size, "%s/%s", folder, name);
    }
    return 0;
}

int sl_folder_list(const char *folder, sl_vector *paths)
{
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return errno;
    sl_vector packed = SL_VECTOR_OF(char);
    int error = pack_paths(fd, folder, &packed);
    close(fd);
    size_t count_before = paths->count;
    for (size_t at = 1; !error && at < packed.count;) {
        char *path = sl_vector_at(&packed, at);
        error = sl_vector_push(paths, &path) ? 0 : ENOMEM;
        at += strlen(path) + 2;
    }
    if (paths->count == count_before)
        sl_vector_free(&packed);
    return error;
}

void sl_folder_list_free(sl_vector *paths)
{
    char **all = paths->items;
    size_t block_count = 0;
    for (size_t i = 0; i < paths->count; i++) {
        if (all[i][-1])
            all[block_count++] = all[i] - 1;
    }
    for (size_t i = 0; i < block_count; i++)
        sl_block_free(all[i]);
    sl_vector_free(paths);
}

int sl_folder_make_parents(const char *path)
{
    char folder[PATH_MAX];
    for (const char *slash = path; *slash && (slash = strchr(slash + 1, '/'));) {
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        if (access(folder, F_OK) != 0 && mkdir(folder, 0777) != 0 && errno != EEXIST)
            return errno;
    }
    return 0;
}

/* Not every file system, kernel or sandbox has the call that checks and renames in one step. */
int sl_folder_rename(const char *from, const char *to)
{
    const unsigned no_replace = 1;
    struct stat status;
    if (syscall(SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, no_replace) == 0)
        return 0;
    if (errno != EINVAL && errno != ENOSYS && errno != EPERM)
        return errno;
    if (lstat(to, &status) == 0)
        return EEXIST;
    return rename(from, to) == 0 ? 0 : errno;
}

int sl_folder_move_into(const char *path, const char *folder)
{
    char to[PATH_MAX];
    return sl_path_join(to, folder, sl_path_name(path)) ? sl_folder_rename(path, to) : ENAMETOOLONG;
}

int sl_folder_open_file(const char *path, bool must_be_new, bool *is_new)
{
    const int flags = O_RDWR | O_CREAT | O_CLOEXEC | O_NOCTTY | O_NONBLOCK;
    const mode_t mode = S_IRUSR | S_IWUSR;
    int fd = open(path, flags | O_EXCL, mode);
    if (fd < 0 && errno == ENOENT) {
        errno = sl_folder_make_parents(path);
        fd = errno ? -1 : open(path, flags | O_EXCL, mode);
    }
    *is_new = fd >= 0;
    return fd < 0 && errno == EEXIST && !must_be_new ? open(path, flags, mode) : fd;
}
