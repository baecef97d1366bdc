#include "recorder/disk_cap.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/compiler.h"
#include "base/folder.h"
#include "base/vector.h"
#include "files/archive.h"
#include "files/file_name.h"
#include "recorder/earlier_runs.h"
#include "recorder/file_peek.h"

enum {
    PIECES_IN_CAP = 16,
    BLOCK_SIZE = 4096,
    /* The last files of killed processes are spared while they fit in one such part of the cap. */
    SPARED_PARTS = 4,
};

typedef enum {
    GOES_FIRST, /* of an archived run that finished */
    GOES_BY_AGE,
    GOES_LAST,
} priority;

typedef struct {
    priority priority;
    struct timespec written;
    uint64_t bytes;
    bool is_being_written;
    const char *path;
} recording_file;

typedef struct {
    const char *pattern; /* without its folder */
    sl_vector paths;     /* char * */
    sl_vector files;     /* recording_file */
} listing;

/* If `usual` is GOES_LAST, that holds only for the last file of a process that was killed. */
static void add_file(listing *found, const char *path, priority usual)
{
    struct stat status;
    bool is_numbered = false;
    bool is_opening = sl_file_name_fits_next_piece(sl_path_name(path), found->pattern);
    if ((!is_opening && !sl_file_name_fits(sl_path_name(path), found->pattern, &is_numbered)) ||
        lstat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    sl_file_peek info = is_numbered ? (sl_file_peek){0} : sl_file_peek_at(path);
    /* An opening that is still being written is counted under its recording's name. */
    if (is_opening && info.is_locked)
        return;
    recording_file file = {usual, status.st_mtim, (uint64_t)status.st_size + BLOCK_SIZE,
                           info.is_locked, path};
    if (usual == GOES_LAST && (!info.is_recording || info.has_end || is_opening))
        file.priority = GOES_BY_AGE;
    sl_vector_push(&found->files, &file);
}

static bool add_folder(listing *found, const char *folder, priority usual)
{
    size_t first = found->paths.count;
    bool is_listed = sl_folder_list(folder, &found->paths) == 0;
    for (size_t i = first; i < found->paths.count; i++)
        add_file(found, *(char **)sl_vector_at(&found->paths, i), usual);
    return is_listed;
}

static bool list_files(listing *found, const char *output)
{
    char path[PATH_MAX];
    char folder[PATH_MAX];
    if (!sl_file_name(path, output, 0))
        return false;
    sl_path_folder(folder, path);
    sl_vector runs = sl_archive_list(output);
    SL_FOR_EACH (const sl_archived_run, run, &runs) {
        bool has_finished = sl_earlier_runs_ending(run->folder, output) == SL_RUN_FINISHED;
        add_folder(found, run->folder, has_finished ? GOES_FIRST : GOES_LAST);
    }
    sl_vector_free(&runs);
    return add_folder(found, folder, GOES_BY_AGE);
}

static int compare_priorities(const void *left_file, const void *right_file)
{
    const recording_file *left = left_file;
    const recording_file *right = right_file;
    if (left->priority != right->priority)
        return left->priority < right->priority ? -1 : 1;
    if (left->written.tv_sec != right->written.tv_sec)
        return left->written.tv_sec < right->written.tv_sec ? -1 : 1;
    if (left->written.tv_nsec != right->written.tv_nsec)
        return left->written.tv_nsec < right->written.tv_nsec ? -1 : 1;
    return strcmp(left->path, right->path);
}

static void sort_for_deletion(sl_vector *files, uint64_t spared_bytes_max)
{
    sl_vector_sort(files, compare_priorities);
    recording_file *all = files->items;
    uint64_t spared_bytes = 0;
    for (size_t i = files->count; i-- > 0 && all[i].priority == GOES_LAST;) {
        spared_bytes += all[i].bytes;
        if (spared_bytes > spared_bytes_max)
            all[i].priority = GOES_BY_AGE;
    }
    sl_vector_sort(files, compare_priorities);
}

/* Only a finished recording is ever deleted, whatever a file is called. */
static bool delete_recording(const char *path)
{
    sl_file_peek info = sl_file_peek_at(path);
    if (info.is_recording && !info.is_locked)
        unlink(path);
    return access(path, F_OK) != 0 && errno == ENOENT;
}

/* What the files will come to, once those that are being written are whole pieces. */
static uint64_t plan(sl_disk_cap *cap, const sl_vector *files)
{
    uint64_t writers = 1;
    SL_FOR_EACH (const recording_file, file, files)
        writers += file->is_being_written;
    uint64_t share = cap->bytes / sl_greater_of(PIECES_IN_CAP, 2 * writers);
    cap->piece_bytes = sl_lesser_of(share, cap->piece_bytes);
    uint64_t whole_piece = sl_greater_of(cap->piece_bytes, cap->least_piece_bytes) + cap->overshoot;
    uint64_t total = whole_piece;
    SL_FOR_EACH (const recording_file, file, files)
        total += sl_greater_of(file->bytes, file->is_being_written ? whole_piece : 0);
    return total;
}

bool sl_disk_cap_enforce(sl_disk_cap *cap)
{
    listing found = {sl_path_name(cap->pattern), SL_VECTOR_OF(char *),
                     SL_VECTOR_OF(recording_file)};
    bool is_listed = list_files(&found, cap->pattern);
    sort_for_deletion(&found.files, cap->bytes / SPARED_PARTS);
    uint64_t total = plan(cap, &found.files);
    SL_FOR_EACH (const recording_file, file, &found.files) {
        if (total > cap->bytes && !file->is_being_written && delete_recording(file->path))
            total -= file->bytes;
    }
    sl_vector_free(&found.files);
    sl_folder_list_free(&found.paths);
    return is_listed && total <= cap->bytes;
}
