#include "adapters/ruby/gc_tracer/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/compiler.h"
#include "base/folder.h"
#include "base/os.h"
#include "files/archive.h"

#define FRAME "[0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9]*.[012].ppm"

/* ---- A film's files ---- */

/* Adds the paths of the folder's entries of one kind that match, and returns how many. */
static size_t take(const char *folder, const char *pattern, mode_t kind, sl_vector *taken)
{
    sl_vector paths = SL_VECTOR_OF(char *);
    size_t before = taken->count;
    sl_folder_list(folder, &paths);
    SL_FOR_EACH (char *, path, &paths) {
        struct stat status;
        if (fnmatch(pattern, sl_path_name(*path), 0) != 0 || lstat(*path, &status) != 0 ||
            (status.st_mode & S_IFMT) != kind)
            continue;
        char *copy = strdup(*path);
        if (copy && !sl_vector_push(taken, &copy))
            free(copy);
    }
    sl_folder_list_free(&paths);
    return taken->count - before;
}

static void free_taken(sl_vector *taken)
{
    SL_FOR_EACH (char *, path, taken)
        free(*path);
    sl_vector_free(taken);
}

/* Adds the files of one process to `files`, and its forks' folders to `folders`. */
static size_t list_process(const char *folder, sl_vector *files, sl_vector *folders)
{
    char path[PATH_MAX];
    size_t frames = sl_path_join(path, folder, "ppm") ? take(path, FRAME, S_IFREG, files) : 0;
    size_t converted =
        sl_path_join(path, folder, "png") ? take(path, FRAME ".png", S_IFREG, files) : 0;
    if (converted > 0)
        take(folder, "viewer.html", S_IFREG, files);
    take(folder, SL_TRACER_LEGEND, S_IFREG, files);
    take(folder, SL_TRACER_FORK_PREFIX "[0-9]*", S_IFDIR, folders);
    return frames + converted;
}

/* Adds the paths of what a recording and the converter wrote, and returns how many are pictures.
 * The folder may hold the user's own files too. */
static size_t list_film(const char *folder, sl_vector *files)
{
    sl_vector forks = SL_VECTOR_OF(char *);
    size_t pictures = list_process(folder, files, &forks);
    for (size_t i = 0; i < forks.count; i++)
        pictures += list_process(*(char **)sl_vector_at(&forks, i), files, &forks);
    free_taken(&forks);
    return pictures;
}

/* Removes the folders between a file and `top` that it has left empty. */
static void remove_empty_parents(char *path, const char *top)
{
    for (char *slash = NULL; (slash = strrchr(path + strlen(top) + 1, '/'));) {
        *slash = '\0';
        rmdir(path);
    }
}

/* ---- The archive ---- */

static void delete_film(const char *folder, SL_UNUSED const char *name)
{
    sl_vector files = SL_VECTOR_OF(char *);
    list_film(folder, &files);
    SL_FOR_EACH (char *, path, &files) {
        unlink(*path);
        remove_empty_parents(*path, folder);
    }
    free_taken(&files);
}

static int open_archive(char archive[PATH_MAX], const char *folder)
{
    char name[PATH_MAX];
    if (!sl_path_join(name, folder, "film"))
        return ENAMETOOLONG;
    return sl_archive_add(archive, name, sl_os_random(), &(sl_archive_kind){NULL, delete_film});
}

static int move_file(char *path, const char *folder, const char *archive)
{
    char to[PATH_MAX];
    int error = sl_path_join(to, archive, path + strlen(folder) + 1) ? sl_folder_make_parents(to)
                                                                     : ENAMETOOLONG;
    error = error ? error : sl_folder_rename(path, to);
    remove_empty_parents(path, folder);
    return error;
}

static int archive_film(const char *folder)
{
    char archive[PATH_MAX];
    sl_vector files = SL_VECTOR_OF(char *);
    bool has_frames = list_film(folder, &files) > 0;
    int error = has_frames ? open_archive(archive, folder) : 0;
    for (size_t i = 0; has_frames && !error && i < files.count; i++)
        error = move_file(*(char **)sl_vector_at(&files, i), folder, archive);
    free_taken(&files);
    return error;
}

/* Forked children share the lock, since their films are part of this one. */
int sl_tracer_folder_claim(const char *folder, sl_tracer_file *lock)
{
    if (mkdir(folder, 0777) != 0 && errno != EEXIST)
        return errno;
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return errno;
    bool is_busy = flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    int error = is_busy ? EBUSY : archive_film(folder);
    if (error) {
        close(fd);
        return error;
    }
    struct stat status = {0};
    fstat(fd, &status);
    *lock = (sl_tracer_file){sl_os_move_fd_away(fd), status.st_dev, status.st_ino};
    return 0;
}
