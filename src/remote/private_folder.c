#include "remote/private_folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/fsuid.h>
#include <sys/sendfile.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/folder.h"
#include "base/os.h"
#include "remote/process.h"
#include "util/errors.h"

enum {
    FOLDER_FLAGS = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC,
    NEW_FILE_FLAGS = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
    COPY_STEP_BYTES = 1 << 30,
};

/* Those on disk come first, since a file in memory counts against a container's limit. */
static const char *const parents[] = {"/var/tmp", "/tmp", "/dev/shm"};

bool sl_private_folder_is_needless(int pid)
{
    return sl_process_status_of(pid).user == (long)geteuid() && sl_process_shares(pid, "ns/mnt") &&
           sl_process_shares(pid, "root");
}

static void act_as(uid_t user, gid_t group)
{
    setfsgid(group);
    setfsuid(user);
}

static bool is_users(const sl_private_folder *folder, int fd, mode_t type)
{
    struct stat status;
    return fstat(fd, &status) == 0 && (status.st_mode & S_IFMT) == type &&
           status.st_uid == folder->user;
}

/* Returns 0 or an errno. */
static int copy_file(int from, int to)
{
    ssize_t copied = 0;
    while ((copied = sendfile(to, from, NULL, COPY_STEP_BYTES)) > 0)
        continue;
    return copied < 0 ? errno : 0;
}

/* ---- Making it ---- */

static int open_within(int root, const char *path)
{
    char *names = sl_format("%s", path);
    char *rest = NULL;
    int fd = fcntl(root, F_DUPFD_CLOEXEC, 0);
    for (char *name = strtok_r(names, "/", &rest); name && fd >= 0;
         name = strtok_r(NULL, "/", &rest)) {
        int inner = openat(fd, name, FOLDER_FLAGS);
        close(fd);
        fd = inner;
    }
    free(names);
    return fd;
}

static bool make_in(sl_private_folder *folder, int root, const char *parent)
{
    char *path = sl_format("%s/slotlight-%016" PRIx64, parent, sl_os_random());
    const char *name = sl_path_name(path);
    struct statvfs system;
    folder->parent_fd = open_within(root, parent);
    bool is_made = fstatvfs(folder->parent_fd, &system) == 0 && !(system.f_flag & ST_NOEXEC) &&
                   mkdirat(folder->parent_fd, name, S_IRWXU) == 0;
    folder->fd = is_made ? openat(folder->parent_fd, name, FOLDER_FLAGS) : -1;
    folder->path = path;
    if (is_users(folder, folder->fd, S_IFDIR))
        return true;
    sl_private_folder_close(folder);
    return false;
}

bool sl_private_folder_make(sl_private_folder *folder, int pid)
{
    sl_process_status status = sl_process_status_of(pid);
    *folder = (sl_private_folder){.user = (uid_t)status.user, .group = (gid_t)status.group};
    int root = sl_process_open(pid, "root", O_PATH | O_DIRECTORY);
    if (root < 0)
        return SL_FAIL("cannot see the files of process %d: %s; use sudo, or get CAP_SYS_PTRACE",
                       pid, strerror(errno));
    act_as(folder->user, folder->group);
    for (size_t i = 0; i < SL_COUNT_OF(parents) && !make_in(folder, root, parents[i]); i++)
        continue;
    act_as(geteuid(), getegid());
    close(root);
    return folder->path || SL_FAIL("process %d has no place for its files; give it a /tmp or "
                                   "/var/tmp that is writable, is no link and is not noexec",
                                   pid);
}

bool sl_private_folder_put(const sl_private_folder *folder, const char *path)
{
    int from = open(path, O_RDONLY | O_CLOEXEC);
    if (from < 0)
        return SL_FAIL("cannot read %s: %s", path, strerror(errno));
    act_as(folder->user, folder->group);
    int to = openat(folder->fd, sl_path_name(path), NEW_FILE_FLAGS, S_IRUSR | S_IXUSR);
    int error = to < 0 ? errno : copy_file(from, to);
    act_as(geteuid(), getegid());
    close(from);
    if (to >= 0)
        close(to);
    return !error || SL_FAIL("cannot write in the process's %s: %s", folder->path, strerror(error));
}

void sl_private_folder_close(sl_private_folder *folder)
{
    if (!folder->path)
        return;
    if (folder->fd >= 0)
        close(folder->fd);
    if (folder->parent_fd >= 0) {
        unlinkat(folder->parent_fd, sl_path_name(folder->path), AT_REMOVEDIR);
        close(folder->parent_fd);
    }
    free(folder->path);
    folder->path = NULL;
}

/* ---- Emptying it ---- */

/* Merely opening a device or a pipe can do something, so the file is looked at first. */
int sl_private_folder_open(const sl_private_folder *folder, const char *name)
{
    int place = openat(folder->fd, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    if (place < 0)
        return -1;
    char *again = sl_format("/proc/self/fd/%d", place);
    int fd = is_users(folder, place, S_IFREG) ? open(again, O_RDONLY | O_CLOEXEC) : -1;
    free(again);
    close(place);
    return fd;
}

/* "a.slot" gives a.slot, a-2.slot, a-3.slot. Returns the descriptor, or -1 with errno set. */
static int create_numbered(const char *destination, const char *name, char **path)
{
    int stem = (int)strcspn(name, ".");
    *path = sl_format("%s/%s", destination, name);
    sl_folder_make_parents(*path);
    for (unsigned number = 2;; number++) {
        int fd = open(*path, NEW_FILE_FLAGS, S_IRUSR | S_IWUSR);
        if (fd >= 0 || errno != EEXIST)
            return fd;
        free(*path);
        *path = sl_format("%s/%.*s-%u%s", destination, stem, name, number, name + stem);
    }
}

static bool take_file(const sl_private_folder *folder, const char *name, const char *destination,
                      sl_vector *paths)
{
    int from = sl_private_folder_open(folder, name);
    if (from < 0)
        return true;
    char *path = NULL;
    int to = create_numbered(destination, name, &path);
    int error = to < 0 ? errno : copy_file(from, to);
    close(from);
    if (to >= 0 && close(to) != 0 && !error)
        error = errno;
    if (!error) {
        unlinkat(folder->fd, name, 0);
        sl_append_text(paths, path);
        return true;
    }
    sl_say("cannot write %s: %s; it stays in the process's %s", path, strerror(error),
           folder->path);
    if (to >= 0)
        unlink(path);
    free(path);
    return false;
}

bool sl_private_folder_take_files(const sl_private_folder *folder, const char *destination,
                                  sl_vector *paths)
{
    struct dirent **entries = NULL;
    char *own_name = sl_format("/proc/self/fd/%d", folder->fd);
    int count = scandir(own_name, &entries, NULL, alphasort);
    free(own_name);
    bool is_whole = true;
    for (int i = 0; i < count; i++) {
        is_whole &= take_file(folder, entries[i]->d_name, destination, paths);
        free(entries[i]);
    }
    free(entries);
    return is_whole;
}
