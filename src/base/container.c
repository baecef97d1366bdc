#include "base/container.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>

#include "base/compiler.h"

enum {
    SIZE_UNIT_BYTES = 1 << 20,
};

static const char *read_file(sl_container *container, sl_proc_file *file, const char *name)
{
    snprintf(container->path, sizeof container->path, "%s/%s", container->limit.folder, name);
    sl_proc_file_read_text(file, container->path, container->text, sizeof container->text);
    return container->text;
}

static uint64_t number_after(const char *text, const char *key)
{
    const char *line = strstr(text, key);
    return line ? strtoull(line + strlen(key), NULL, 10) : 0;
}

/* The two files are not read in one instant, and the cache may fill or empty in between. So the
 * lesser of two totals counts, and no figure is too high. */
uint64_t sl_container_used_bytes(sl_container *container)
{
    bool is_old = container->limit.is_version_1;
    const char *total = is_old ? "memory.usage_in_bytes" : "memory.current";
    uint64_t used = number_after(read_file(container, &container->usage, total), "");
    const char *text = read_file(container, &container->statistics, "memory.stat");
    if (!*text)
        return 0;
    uint64_t cached = number_after(text, is_old ? "\ntotal_active_file " : "\nactive_file ") +
                      number_after(text, is_old ? "\ntotal_inactive_file " : "\ninactive_file ");
    used = sl_lesser_of(used, number_after(read_file(container, &container->usage, total), ""));
    return used - sl_lesser_of(cached, used);
}

static bool open_folder(sl_container *container)
{
    return sl_proc_file_keep_open(&container->folder, container->limit.folder);
}

/* Each process holds a read lock on as many bytes as it has megabytes, so a lock past the end of
 * this one's is that of a bigger process. No child inherits a lock of this kind. */
bool sl_container_is_biggest(sl_container *container, uint64_t own_bytes)
{
    if (!open_folder(container))
        return true;
    int fd = container->folder.fd;
    off_t size = (off_t)(own_bytes / SIZE_UNIT_BYTES) + 1;
    struct flock beyond = {.l_type = F_WRLCK, .l_start = size};
    fcntl(fd, F_SETLK, &(struct flock){.l_type = F_RDLCK, .l_len = size});
    fcntl(fd, F_SETLK, &(struct flock){.l_type = F_UNLCK, .l_start = size});
    return fcntl(fd, F_GETLK, &beyond) != 0 || beyond.l_type == F_UNLCK;
}

/* Where there are no locks, it is always this process's turn. */
bool sl_container_take_turn(sl_container *container)
{
    return !open_folder(container) || flock(container->folder.fd, LOCK_EX | LOCK_NB) == 0 ||
           errno != EWOULDBLOCK;
}

void sl_container_end_turn(sl_container *container)
{
    if (open_folder(container))
        flock(container->folder.fd, LOCK_UN);
}

void sl_container_close(sl_container *container)
{
    sl_proc_file_close(&container->folder);
    sl_proc_file_close(&container->usage);
    sl_proc_file_close(&container->statistics);
}
