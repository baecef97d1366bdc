#include "recorder/disk_cap.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/compiler.h"
#include "base/os.h"
#include "base/vector.h"
#include "format/format.h"
#include "launch/file_name.h"

enum {
    PIECES_IN_CAP = 16,
    BLOCK_SIZE = 4096,
};

typedef struct {
    struct timespec written;
    uint64_t bytes;
    bool is_being_written;
    char *name;
} recording_file;

static int open_in(DIR *directory, const char *name)
{
    return openat(dirfd(directory), name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
}

static bool is_being_written(DIR *directory, const char *name)
{
    int fd = open_in(directory, name);
    bool is_locked = fd >= 0 && sl_os_file_is_locked(fd);
    if (fd >= 0)
        close(fd);
    return is_locked;
}

/* One that is still being written is counted under its recording's name. */
static bool is_abandoned_opening(DIR *directory, const char *name, const char *pattern)
{
    return sl_file_name_fits_next_piece(name, pattern) && !is_being_written(directory, name);
}

static void list_files(DIR *directory, const char *pattern, sl_vector *files)
{
    for (const struct dirent *entry = NULL; (entry = readdir(directory));) {
        struct stat status;
        bool is_numbered = false;
        bool is_capped = sl_file_name_fits(entry->d_name, pattern, &is_numbered) ||
                         is_abandoned_opening(directory, entry->d_name, pattern);
        if (!is_capped ||
            fstatat(dirfd(directory), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
            !S_ISREG(status.st_mode))
            continue;
        recording_file file = {status.st_mtim, (uint64_t)status.st_size + BLOCK_SIZE,
                               !is_numbered && is_being_written(directory, entry->d_name),
                               strdup(entry->d_name)};
        if (!file.name || !sl_vector_push(files, &file))
            free(file.name);
    }
}

static int compare_ages(const void *left_file, const void *right_file)
{
    const recording_file *left = left_file;
    const recording_file *right = right_file;
    if (left->written.tv_sec != right->written.tv_sec)
        return left->written.tv_sec < right->written.tv_sec ? -1 : 1;
    if (left->written.tv_nsec != right->written.tv_nsec)
        return left->written.tv_nsec < right->written.tv_nsec ? -1 : 1;
    return strcmp(left->name, right->name);
}

/* Only a finished recording is ever deleted, whatever a file is called. */
static bool delete_recording(DIR *directory, const char *name)
{
    char magic[SL_MAGIC_SIZE];
    int fd = open_in(directory, name);
    if (fd < 0)
        return faccessat(dirfd(directory), name, F_OK, 0) != 0;
    bool may_go = read(fd, magic, sizeof magic) == sizeof magic &&
                  memcmp(magic, SL_FORMAT_MAGIC, sizeof magic) == 0 && !sl_os_file_is_locked(fd);
    close(fd);
    return may_go && (unlinkat(dirfd(directory), name, 0) == 0 ||
                      faccessat(dirfd(directory), name, F_OK, 0) != 0);
}

/* What the files will come to, once those that are being written are whole pieces. */
static uint64_t plan(sl_disk_cap *cap, const sl_vector *files)
{
    const recording_file *all = files->items;
    uint64_t writers = 1;
    for (size_t i = 0; i < files->count; i++)
        writers += all[i].is_being_written;
    uint64_t share = cap->bytes / sl_greater_of(PIECES_IN_CAP, 2 * writers);
    cap->piece_bytes = share < cap->piece_bytes ? share : cap->piece_bytes;
    uint64_t whole_piece = sl_greater_of(cap->piece_bytes, cap->least_piece_bytes) + cap->overshoot;
    uint64_t total = whole_piece;
    for (size_t i = 0; i < files->count; i++)
        total += sl_greater_of(all[i].bytes, all[i].is_being_written ? whole_piece : 0);
    return total;
}

bool sl_disk_cap_enforce(sl_disk_cap *cap)
{
    const char *slash = strrchr(cap->own_path, '/');
    char *folder =
        slash ? strndup(cap->own_path, (size_t)(slash + 1 - cap->own_path)) : strdup(".");
    DIR *directory = folder ? opendir(folder) : NULL;
    free(folder);
    sl_vector files = SL_VECTOR_OF(recording_file);
    if (!directory) {
        plan(cap, &files);
        return false;
    }
    list_files(directory, cap->pattern, &files);
    sl_vector_sort(&files, compare_ages);
    uint64_t total = plan(cap, &files);
    for (size_t i = 0; i < files.count; i++) {
        recording_file *file = sl_vector_at(&files, i);
        if (total > cap->bytes && !file->is_being_written &&
            delete_recording(directory, file->name))
            total -= file->bytes;
        free(file->name);
    }
    sl_vector_free(&files);
    closedir(directory);
    return total <= cap->bytes;
}
