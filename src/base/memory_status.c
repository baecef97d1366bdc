#include "base/memory_status.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/os.h"

/* A daemon may have closed the descriptor, and used its number again. */
static bool is_still_open(const sl_memory_status *status)
{
    struct stat file;
    return status->is_open && fstat(status->fd, &file) == 0 && file.st_dev == status->device &&
           file.st_ino == status->inode;
}

static bool open_file(sl_memory_status *status)
{
    struct stat file = {0};
    int fd = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
    status->is_open = fd >= 0;
    if (!status->is_open)
        return false;
    status->fd = sl_os_move_fd_away(fd);
    fstat(status->fd, &file);
    status->device = file.st_dev;
    status->inode = file.st_ino;
    return true;
}

static uint64_t bytes_of(const char *text, const char *key)
{
    const char *line = strstr(text, key);
    return line ? strtoull(line + strlen(key), NULL, 10) * 1024 : 0;
}

sl_memory_figures sl_memory_status_read(sl_memory_status *status)
{
    ssize_t size = is_still_open(status) || open_file(status)
                       ? pread(status->fd, status->text, sizeof status->text - 1, 0)
                       : 0;
    status->text[size > 0 ? size : 0] = '\0';
    return (sl_memory_figures){bytes_of(status->text, "\nVmRSS:"),
                               bytes_of(status->text, "\nVmHWM:")};
}

void sl_memory_status_close(sl_memory_status *status)
{
    if (is_still_open(status))
        close(status->fd);
    status->is_open = false;
}
