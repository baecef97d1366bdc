#include "recorder/output.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/folder.h"
#include "base/message.h"
#include "base/os.h"
#include "base/varint.h"
#include "files/archive.h"
#include "files/file_name.h"
#include "format/format.h"
#include "recorder/earlier_runs.h"
#include "recorder/file_peek.h"

enum {
    /* The errno for a name that is worth another try, since its file has just left. */
    WAS_VACATED = -3,
    TRIES_OF_A_NAME = 4,
};

/* ---- Beginning a file ---- */

void sl_output_discard(const sl_output *output)
{
    struct stat status;
    if (fstat(output->fd, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    if (ftruncate(output->fd, 0) == 0 && output->is_new && sl_path_leads_to(output->path, &status))
        unlink(output->path);
}

static int write_header(const sl_output *output, uint64_t run)
{
    uint8_t header[SL_HEADER_SIZE] = SL_FORMAT_MAGIC;
    sl_fixed_put(header + SL_VERSION_OFFSET, SL_FORMAT_VERSION, sizeof(uint32_t));
    sl_fixed_put(header + SL_RUN_OFFSET, run, sizeof run);
    struct stat status;
    bool is_file = fstat(output->fd, &status) == 0 && S_ISREG(status.st_mode);
    int error = is_file && sl_os_file_size_limit() < SL_HEADER_SIZE
                    ? EFBIG
                    : sl_os_write_all(output->fd, header, SL_HEADER_SIZE);
    if (error)
        sl_output_discard(output);
    return error;
}

/* Keeps the open file as the recording's, or closes it if there is an error. */
static int begin(sl_output *output, int error, uint64_t run)
{
    error = error ? error : write_header(output, run);
    if (error)
        close(output->fd);
    else
        output->fd = sl_os_move_fd_away(output->fd);
    return error;
}

static int create(sl_output *output, uint64_t run)
{
    output->fd = sl_folder_open_file(output->path, true, &output->is_new);
    return output->fd < 0 ? errno : begin(output, sl_os_file_lock(output->fd) ? 0 : EEXIST, run);
}

/* ---- Pieces ---- */

/* Gives a file a second name, so that its first never stands free for another process to take.
 * Where there are no hard links it is renamed. */
static int add_name(const char *path, const char *name)
{
    if (link(path, name) == 0)
        return 0;
    return errno == EEXIST || errno == ENOENT ? errno : sl_folder_rename(path, name);
}

static int name_piece(int (*give)(const char *, const char *), const char *file, const char *path,
                      unsigned number)
{
    char name[PATH_MAX];
    int error = EEXIST;
    for (unsigned attempt = 0; error == EEXIST && attempt < SL_FILE_NAME_ATTEMPTS; attempt++)
        error =
            sl_file_name_of_piece(name, path, number, attempt) ? give(file, name) : ENAMETOOLONG;
    return error;
}

int sl_output_claim_next(sl_output *next, const char *path, uint64_t run)
{
    int error = EEXIST;
    for (unsigned attempt = 0; error == EEXIST && attempt < SL_FILE_NAME_ATTEMPTS; attempt++) {
        error = sl_file_name_of_next_piece(next->path, path, attempt) ? create(next, run)
                                                                      : ENAMETOOLONG;
    }
    return error;
}

/* A kill at any step leaves pieces that open. Someone may have deleted the last one. */
int sl_output_rotate(const sl_output *next, const char *path, unsigned number)
{
    int error = name_piece(add_name, path, path, number);
    if (error && error != ENOENT)
        return error;
    return rename(next->path, path) == 0 ? 0 : errno;
}

void sl_output_follow(sl_output *output, const struct stat *own, const char *pattern, uint64_t run)
{
    char folder[PATH_MAX];
    char path[PATH_MAX];
    if (sl_path_leads_to(output->path, own))
        return;
    bool is_found = sl_archive_find(folder, pattern, run) &&
                    sl_path_join(path, folder, sl_path_name(output->path)) &&
                    sl_path_leads_to(path, own);
    struct stat status;
    if (!is_found && lstat(output->path, &status) != 0)
        return;
    for (unsigned attempt = 1; !is_found && sl_file_name(path, pattern, attempt); attempt++)
        is_found = lstat(path, &status) != 0;
    if (is_found)
        memcpy(output->path, path, sizeof path);
}

/* ---- After exec ---- */

/* Set by this program's first claim, and cleared by exec as all memory is. */
static _Atomic uint64_t first_claim_unix_ns;

static bool is_from_before_exec(const sl_file_peek *info, uint64_t run)
{
    return info->run == run && info->pid == (uint64_t)getpid() &&
           info->start_unix_ns < first_claim_unix_ns;
}

static void rename_pieces(const char *from, const char *to, const sl_file_peek *last)
{
    char folder[PATH_MAX];
    sl_vector paths = SL_VECTOR_OF(char *);
    sl_path_folder(folder, from);
    sl_folder_list(folder, &paths);
    SL_FOR_EACH (char *, path, &paths) {
        bool is_piece = false;
        if (!sl_file_name_fits(sl_path_name(*path), sl_path_name(from), &is_piece) || !is_piece)
            continue;
        sl_file_peek info = sl_file_peek_at(*path);
        if (info.pid == last->pid && info.start_unix_ns == last->start_unix_ns)
            name_piece(sl_folder_rename, *path, to, info.piece);
    }
    sl_folder_list_free(&paths);
}

/* Takes the name from the program that this one replaced, which gets the next that is free. */
static int hand_over_name(sl_output *output, const char *path, const char *pattern,
                          unsigned attempt, const sl_file_peek *replaced, sl_file_moves *moves)
{
    sl_output next;
    int error = sl_output_claim_next(&next, path, replaced->run);
    if (error)
        return error;
    char *name = moves->before_exec;
    for (error = EEXIST; error == EEXIST && ++attempt < SL_FILE_NAME_ATTEMPTS;)
        error = sl_file_name(name, pattern, attempt) ? add_name(path, name) : ENAMETOOLONG;
    if (!error && rename(next.path, path) != 0)
        error = errno;
    if (error) {
        sl_output_discard(&next);
        close(next.fd);
        name[0] = '\0';
        return error;
    }
    if (replaced->piece)
        rename_pieces(path, name, replaced);
    output->fd = next.fd;
    output->is_new = true;
    return 0;
}

/* Returns EEXIST unless the name is that of a program that this one replaced. A symbolic link
 * stays, and the two programs share out the names where it points. */
static int take_from_before_exec(sl_output *output, const char *pattern, unsigned attempt,
                                 uint64_t run, sl_file_moves *moves)
{
    struct stat status;
    bool is_link = lstat(output->path, &status) == 0 && S_ISLNK(status.st_mode);
    char *target = is_link ? realpath(output->path, NULL) : NULL;
    const char *path = target ? target : output->path;
    sl_file_peek info = sl_file_peek_at(path);
    int error = EEXIST;
    if (is_from_before_exec(&info, run))
        error = hand_over_name(output, path, target ? target : pattern, attempt, &info, moves);
    free(target);
    return error;
}

/* ---- After another run ---- */

/* The link stays, so that the new recording goes where the user pointed it. */
static int archive_through_link(const char *path, uint64_t run, sl_file_moves *moves)
{
    struct stat status;
    int error = sl_earlier_runs_archive(path, run, moves->archive);
    if (error || lstat(path, &status) != 0 || !S_ISLNK(status.st_mode))
        return error;
    char *target = realpath(path, NULL);
    error = target ? sl_earlier_runs_archive(target, run, moves->archive) : errno;
    free(target);
    return error;
}

/* Whether the open file is this process's to move or to fill, until it is closed. */
static bool take_locks(int fd, const sl_file_peek *info)
{
    if (!info->pid)
        return sl_os_file_lock(fd);
    /* A child that has been idle since its fork still holds the write lock of its dead parent. So
     * it takes a lock of another kind to let only one process move the file. */
    if (info->is_locked && sl_os_process_exists((int)info->pid))
        return false;
    return flock(fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

/* Returns 0 if the open file is empty and ours. */
static int make_way(const sl_output *output, uint64_t run, sl_file_moves *moves)
{
    struct stat status;
    if (fstat(output->fd, &status) != 0)
        return errno;
    if (S_ISCHR(status.st_mode))
        return 0;
    /* A write to a pipe can block the program, or kill it. */
    if (!S_ISREG(status.st_mode))
        return ESPIPE;
    sl_file_peek info = sl_file_peek_of(output->fd);
    if ((info.is_recording && info.run == run) || !take_locks(output->fd, &info))
        return EEXIST;
    off_t size = status.st_size;
    if (fstat(output->fd, &status) != 0 || status.st_size != size ||
        !sl_path_leads_to(output->path, &status))
        return WAS_VACATED;
    /* With its name left out, `-o app.rb` would take the program away. */
    const char *dot = strrchr(output->path, '.');
    if (size > 0 && !info.is_recording && !(dot && strcmp(dot, ".slot") == 0))
        return SL_OUTPUT_IS_FOREIGN;
    int error = archive_through_link(output->path, run, moves);
    if (error) {
        sl_say("%s is kept, since it can't be moved to %s" SL_ARCHIVE_SUFFIX ": %s", output->path,
               sl_path_name(output->path), strerror(error));
        return EEXIST;
    }
    if (size > 0)
        return WAS_VACATED;
    /* Some file systems have no modes, and that is no reason to record nothing. */
    fchmod(output->fd, S_IRUSR | S_IWUSR);
    return 0;
}

static int take_chosen_name(sl_output *output, uint64_t run, sl_file_moves *moves)
{
    int error = WAS_VACATED;
    for (int try = 0; error == WAS_VACATED && try < TRIES_OF_A_NAME; try++) {
        output->fd = sl_folder_open_file(output->path, false, &output->is_new);
        error = output->fd < 0 ? errno : begin(output, make_way(output, run, moves), run);
    }
    /* A worker that has dropped its privileges can't open its parent's file. */
    bool is_anothers = error == EACCES && access(output->path, F_OK) == 0;
    return error == WAS_VACATED || is_anothers ? EEXIST : error;
}

static int claim(sl_output *output, const char *pattern, bool may_archive, uint64_t run,
                 sl_file_moves *moves)
{
    int error = EEXIST;
    for (unsigned attempt = 0; error == EEXIST && attempt < SL_FILE_NAME_ATTEMPTS; attempt++) {
        if (!sl_file_name(output->path, pattern, attempt))
            return ENAMETOOLONG;
        error = take_from_before_exec(output, pattern, attempt, run, moves);
        if (error == EEXIST)
            error = may_archive && sl_file_name_may_replace(pattern, attempt)
                        ? take_chosen_name(output, run, moves)
                        : create(output, run);
    }
    return error;
}

int sl_output_claim(sl_output *output, const char *pattern, uint64_t run, sl_file_moves *moves)
{
    atomic_compare_exchange_strong(&first_claim_unix_ns, &(uint64_t){0}, sl_os_unix_ns());
    /* A late process of a run that has been archived joins it there. */
    char folder[PATH_MAX];
    char archived[PATH_MAX];
    if (sl_archive_find(folder, pattern, run) &&
        sl_path_join(archived, folder, sl_path_name(pattern)))
        return claim(output, archived, false, run, moves);
    return claim(output, pattern, true, run, moves);
}
