#include "base/proc_file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/os.h"

static bool is_still_open(const sl_proc_file *file)
{
    struct stat status;
    return file->is_open && fstat(file->fd, &status) == 0 && status.st_dev == file->device &&
           status.st_ino == file->inode;
}

bool sl_proc_file_keep_open(sl_proc_file *file, const char *path)
{
    if (is_still_open(file))
        return true;
    struct stat status = {0};
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    file->is_open = fd >= 0;
    if (!file->is_open)
        return false;
    file->fd = sl_os_move_fd_away(fd);
    fstat(file->fd, &status);
    file->device = status.st_dev;
    file->inode = status.st_ino;
    return true;
}

void sl_proc_file_read_text(sl_proc_file *file, const char *path, char *text, size_t capacity)
{
    ssize_t size = sl_proc_file_keep_open(file, path) ? pread(file->fd, text, capacity - 1, 0) : 0;
    text[size > 0 ? size : 0] = '\0';
}

void sl_proc_file_close(sl_proc_file *file)
{
    if (is_still_open(file))
        close(file->fd);
    file->is_open = false;
}

uint64_t sl_proc_text_bytes(const char *text, const char *key)
{
    const char *line = strstr(text, key);
    return line ? strtoull(line + strlen(key), NULL, 10) * 1024 : 0;
}
