#include "push/source_folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/folder.h"
#include "base/os.h"
#include "files/file_name.h"
#include "push/digest.h"
#include "util/errors.h"

/* ---- Names ---- */

static bool is_slot_name(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && strcmp(dot, ".slot") == 0;
}

static bool is_wanted(const sl_source_folder *folder, const char *name)
{
    if (folder->wants_all && is_slot_name(name))
        return true;
    SL_FOR_EACH (char *, given, &folder->names) {
        bool is_numbered = false;
        if (strcmp(name, *given) == 0 ||
            (folder->follows_names && sl_file_name_fits(name, *given, &is_numbered)))
            return true;
    }
    return false;
}

/* ---- Opening and closing ---- */

/* Takes the text over. */
static sl_source_folder *find_or_add(sl_vector *folders, char *prefix)
{
    sl_source_folder added = {.prefix = prefix,
                              .real_path = realpath(*prefix ? prefix : ".", NULL),
                              .names = SL_VECTOR_OF(char *),
                              .files = SL_TABLE_OF(sl_piece_file, sl_piece_id),
                              .unreadable = sl_string_set_new()};
    sl_source_folder *found = NULL;
    for (size_t i = 0; added.real_path && !found && i < folders->count; i++) {
        sl_source_folder *folder = sl_vector_at(folders, i);
        found = strcmp(folder->real_path, added.real_path) == 0 ? folder : NULL;
    }
    if (added.real_path && !found)
        return sl_append(folders, &added);
    if (!found)
        sl_say("%s: %s", prefix, strerror(errno));
    free(added.real_path);
    free(prefix);
    return found;
}

bool sl_source_folders_add(sl_vector *folders, const char *path, bool follows_names)
{
    const char *name = sl_path_name(path);
    struct stat status = {0};
    if (stat(path, &status) != 0 && !(errno == ENOENT && follows_names && is_slot_name(name)))
        return SL_FAIL("%s: %s", path, strerror(errno));
    bool is_folder = S_ISDIR(status.st_mode);
    sl_source_folder *folder =
        find_or_add(folders, is_folder && *name ? sl_format("%s/", path)
                                                : sl_format("%.*s", (int)(name - path), path));
    if (!folder)
        return false;
    folder->follows_names = follows_names;
    folder->wants_all |= is_folder;
    if (!is_folder)
        sl_append_format(&folder->names, "%s", name);
    return true;
}

/* Receipts that lie in the folder don't depend on where it is mounted. */
bool sl_source_folder_open(sl_source_folder *folder, const char *destination,
                           const char *state_folder)
{
    char *key = sl_format("%s %s", destination, state_folder ? folder->real_path : "");
    char *path =
        sl_format("%s%s.slotlight-push-%016" PRIx64, state_folder ? state_folder : folder->prefix,
                  state_folder ? "/" : "", sl_digest(key));
    if (state_folder)
        mkdir(state_folder, S_IRWXU);
    bool is_open = sl_receipts_open(&folder->receipts, path);
    free(path);
    free(key);
    return is_open;
}

static void forget_files(sl_source_folder *folder)
{
    SL_FOR_EACH (sl_piece_file, file, &folder->files.entries)
        free(file->path);
    sl_table_free(&folder->files);
}

void sl_source_folders_free(sl_vector *folders)
{
    SL_FOR_EACH (sl_source_folder, folder, folders) {
        sl_receipts_close(&folder->receipts);
        forget_files(folder);
        sl_string_set_free(&folder->unreadable);
        sl_free_texts(&folder->names);
        free(folder->real_path);
        free(folder->prefix);
    }
    sl_vector_free(folders);
}

/* ---- Scanning ---- */

static sl_piece_file identify(char *path)
{
    sl_recording start;
    sl_recording_peek(&start, path);
    sl_piece_file file = {.id = {start.run, start.pid, start.start_unix_ns},
                          .number = start.piece.number,
                          .process_start_unix_ns = sl_recording_identity(&start).start_unix_ns,
                          .path = path};
    sl_recording_free(&start);
    return file;
}

bool sl_piece_file_is_in_place(const sl_piece_file *file)
{
    sl_piece_file now = identify(file->path);
    return sl_piece_id_compare(&now.id, &file->id) == 0;
}

static void inspect(sl_piece_file *file)
{
    int fd = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return;
    uint64_t tail = 0;
    off_t size = lseek(fd, 0, SEEK_END);
    file->is_locked = sl_os_file_is_locked(fd);
    file->is_trimmed = pread(fd, &tail, sizeof tail, size - (off_t)sizeof tail) > 0 && tail != 0;
    close(fd);
}

/* A file that has just gone, or has only just begun, passes. */
static bool check_unidentified(const sl_source_folder *folder, sl_piece_file *file)
{
    struct stat status;
    if (stat(file->path, &status) != 0)
        return errno == ENOENT || SL_FAIL("%s: %s", file->path, strerror(errno));
    if (!S_ISREG(status.st_mode))
        return SL_FAIL("%s: not a regular file", file->path);
    inspect(file);
    if (file->is_locked || (status.st_size == 0 && folder->follows_names))
        return true;
    sl_recording recording;
    bool is_fine =
        sl_recording_open(&recording, file->path) &&
        (recording.pid ||
         SL_FAIL("%s: the recording ends before it says which process it is of", file->path));
    sl_recording_free(&recording);
    return is_fine;
}

static bool is_new(sl_string_set *set, const char *text)
{
    uint32_t count = sl_string_set_count(set);
    return sl_intern_text(set, text) > count;
}

static void note_unreadable(sl_source_folder *folder, sl_piece_file *file, sl_string_set *earlier)
{
    sl_errors_hold();
    check_unidentified(folder, file);
    char *error = sl_errors_release();
    if (error && is_new(&folder->unreadable, file->path) && is_new(earlier, file->path))
        sl_say("%s", error);
    free(error);
}

/* A copy that was taken while the piece was written must not stand in for it. */
static int rank(const sl_piece_file *file)
{
    return 2 * file->is_trimmed + file->is_locked;
}

static void add_file(sl_source_folder *folder, sl_piece_file file)
{
    const sl_receipt *receipt = sl_receipts_find(&folder->receipts, file.id);
    if (!receipt || receipt->state != SL_RECEIPT_SENT)
        inspect(&file);
    sl_piece_file *known = sl_entry(&folder->files, &file.id);
    file.is_wanted = known->is_wanted = file.is_wanted || known->is_wanted;
    if (known->path && rank(known) > rank(&file)) {
        free(file.path);
    } else {
        free(known->path);
        *known = file;
    }
}

/* Files that are not wanted count too: they are not lost, and their receipts must stay. */
static bool list(sl_source_folder *folder, sl_string_set *unreadable_before)
{
    DIR *entries = opendir(folder->real_path);
    if (!entries)
        return SL_FAIL("%s: %s", folder->real_path, strerror(errno));
    for (const struct dirent *entry = NULL; (entry = readdir(entries));) {
        bool wanted = is_wanted(folder, entry->d_name);
        if (!wanted && !is_slot_name(entry->d_name))
            continue;
        sl_piece_file file = identify(sl_format("%s%s", folder->prefix, entry->d_name));
        file.is_wanted = wanted && sl_filter_keeps_process(folder->filter, (uint32_t)file.id.pid);
        if (file.id.pid) {
            add_file(folder, file);
            continue;
        }
        if (wanted)
            note_unreadable(folder, &file, unreadable_before);
        free(file.path);
    }
    closedir(entries);
    return true;
}

bool sl_source_folder_scan_again(sl_source_folder *folder)
{
    sl_string_set earlier = folder->unreadable;
    folder->unreadable = sl_string_set_new();
    bool is_listed = list(folder, &earlier);
    sl_string_set_free(&earlier);
    return is_listed;
}

bool sl_source_folder_scan(sl_source_folder *folder)
{
    forget_files(folder);
    return sl_source_folder_scan_again(folder);
}
