#include "adapters/ruby/gc_tracer/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/os.h"

enum {
    STDERR = -1,
    /* Not for ever, since the reader may be a thread that waits for us. */
    FULL_PIPE_PATIENCE_MS = 2000,
};

int sl_tracer_file_open(sl_tracer_file *file, const char *path)
{
    *file = (sl_tracer_file){.fd = STDERR};
    if (!path)
        return 0;
    struct stat status = {0};
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC | O_NOCTTY, 0666);
    if (fd < 0)
        return errno;
    fstat(fd, &status);
    *file = (sl_tracer_file){sl_os_move_fd_away(fd), status.st_dev, status.st_ino};
    return 0;
}

/* A daemon may have closed the descriptor, and used its number again. */
static bool is_still_ours(const sl_tracer_file *file, struct stat *status)
{
    if (file->fd == STDERR)
        return fstat(STDERR_FILENO, status) == 0;
    return fstat(file->fd, status) == 0 && status->st_dev == file->device &&
           status->st_ino == file->inode;
}

int sl_tracer_file_write(const sl_tracer_file *file, const void *bytes, size_t size)
{
    struct stat status;
    int fd = file->fd == STDERR ? STDERR_FILENO : file->fd;
    if (!is_still_ours(file, &status))
        return EBADF;
    if (S_ISREG(status.st_mode) && (uint64_t)status.st_size + size > sl_os_file_size_limit())
        return EFBIG;
    if (!S_ISREG(status.st_mode) && fcntl(fd, F_GETFL) & O_NONBLOCK) {
        struct pollfd room = {.fd = fd, .events = POLLOUT};
        poll(&room, 1, FULL_PIPE_PATIENCE_MS);
    }
    return sl_os_write_all(fd, bytes, size);
}

int sl_tracer_file_close(const sl_tracer_file *file)
{
    struct stat status;
    if (file->fd == STDERR || !is_still_ours(file, &status))
        return 0;
    return close(file->fd) == 0 ? 0 : errno;
}
