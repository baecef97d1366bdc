#include "push/outbox.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/os.h"
#include "files/file_name.h"
#include "push/digest.h"
#include "reader/recording.h"
#include "util/errors.h"

/* ---- Names ---- */

static bool is_slot_name(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && strcmp(dot, ".slot") == 0;
}

static bool is_wanted(const sl_outbox *outbox, const char *name)
{
    if (outbox->wants_all && is_slot_name(name))
        return true;
    for (size_t i = 0; i < outbox->names.count; i++) {
        const char *given = *(char **)sl_vector_at(&outbox->names, i);
        bool is_numbered = false;
        if (strcmp(name, given) == 0 ||
            (outbox->follows_names && sl_file_name_fits(name, given, &is_numbered)))
            return true;
    }
    return false;
}

/* ---- Opening and closing ---- */

/* Takes the text over. */
static sl_outbox *find_or_add(sl_vector *outboxes, char *folder)
{
    sl_outbox added = {.folder = folder,
                       .real_folder = realpath(*folder ? folder : ".", NULL),
                       .names = SL_VECTOR_OF(char *),
                       .files = SL_TABLE_OF(sl_outbox_file, sl_piece_id),
                       .complaints = sl_string_set_new()};
    sl_outbox *found = NULL;
    for (size_t i = 0; added.real_folder && !found && i < outboxes->count; i++) {
        sl_outbox *outbox = sl_vector_at(outboxes, i);
        found = strcmp(outbox->real_folder, added.real_folder) == 0 ? outbox : NULL;
    }
    if (added.real_folder && !found)
        return sl_need(sl_vector_push(outboxes, &added));
    if (!found)
        sl_say("%s: %s", folder, strerror(errno));
    free(added.real_folder);
    free(folder);
    return found;
}

bool sl_outboxes_add(sl_vector *outboxes, const char *path, bool follows_names)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    struct stat status = {0};
    if (stat(path, &status) != 0 && !(errno == ENOENT && follows_names && is_slot_name(name)))
        return SL_FAIL("%s: %s", path, strerror(errno));
    bool is_folder = S_ISDIR(status.st_mode);
    sl_outbox *outbox =
        find_or_add(outboxes, is_folder && *name ? sl_format("%s/", path)
                                                 : sl_format("%.*s", (int)(name - path), path));
    if (!outbox)
        return false;
    outbox->follows_names = follows_names;
    outbox->wants_all |= is_folder;
    if (!is_folder)
        sl_need(sl_vector_push(&outbox->names, &(char *){sl_format("%s", name)}));
    return true;
}

/* Receipts that lie in the folder don't depend on where it is mounted. */
bool sl_outbox_open(sl_outbox *outbox, const char *destination, const char *state_folder)
{
    char *key = sl_format("%s %s", destination, state_folder ? outbox->real_folder : "");
    char *path =
        sl_format("%s%s.slotlight-push-%016" PRIx64, state_folder ? state_folder : outbox->folder,
                  state_folder ? "/" : "", sl_digest(key));
    if (state_folder)
        mkdir(state_folder, S_IRWXU);
    bool is_open = sl_receipts_open(&outbox->receipts, path);
    free(path);
    free(key);
    return is_open;
}

static void forget_files(sl_outbox *outbox)
{
    for (uint32_t id = 1; id <= outbox->files.count; id++)
        free(((sl_outbox_file *)sl_table_entry(&outbox->files, id))->path);
    sl_table_free(&outbox->files);
}

void sl_outboxes_free(sl_vector *outboxes)
{
    for (size_t i = 0; i < outboxes->count; i++) {
        sl_outbox *outbox = sl_vector_at(outboxes, i);
        sl_receipts_close(&outbox->receipts);
        forget_files(outbox);
        sl_string_set_free(&outbox->complaints);
        sl_free_texts(&outbox->names);
        free(outbox->real_folder);
        free(outbox->folder);
    }
    sl_vector_free(outboxes);
}

/* ---- Scanning ---- */

static sl_outbox_file identify(char *path)
{
    sl_recording start;
    sl_recording_peek(&start, path);
    sl_outbox_file file = {.id = {start.run, start.pid, start.start_unix_ns},
                           .number = start.piece.number,
                           .process_start_unix_ns = sl_recording_identity(&start).start_unix_ns,
                           .path = path};
    sl_recording_free(&start);
    return file;
}

bool sl_outbox_file_is_in_place(const sl_outbox_file *file)
{
    sl_outbox_file now = identify(file->path);
    return sl_piece_id_compare(&now.id, &file->id) == 0;
}

static void inspect(sl_outbox_file *file)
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
static bool check_unidentified(const sl_outbox *outbox, sl_outbox_file *file)
{
    struct stat status;
    if (stat(file->path, &status) != 0)
        return errno == ENOENT || SL_FAIL("%s: %s", file->path, strerror(errno));
    if (!S_ISREG(status.st_mode))
        return SL_FAIL("%s: not a regular file", file->path);
    inspect(file);
    if (file->is_locked || (status.st_size == 0 && outbox->follows_names))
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
    return sl_need_id(sl_string_set_intern(set, text, strlen(text))) > count;
}

static void complain(sl_outbox *outbox, sl_outbox_file *file, sl_string_set *earlier)
{
    sl_errors_hold();
    check_unidentified(outbox, file);
    char *error = sl_errors_release();
    if (error && is_new(&outbox->complaints, file->path) && is_new(earlier, file->path))
        sl_say("%s", error);
    free(error);
}

/* A copy that was taken while the piece was written must not stand in for it. */
static int rank(const sl_outbox_file *file)
{
    return 2 * file->is_trimmed + file->is_locked;
}

static void add_file(sl_outbox *outbox, sl_outbox_file file)
{
    const sl_receipt *receipt = sl_receipts_find(&outbox->receipts, file.id);
    if (!receipt || receipt->state != SL_RECEIPT_SENT)
        inspect(&file);
    sl_outbox_file *known =
        sl_table_entry(&outbox->files, sl_need_id(sl_table_intern(&outbox->files, &file.id)));
    file.is_wanted = known->is_wanted = file.is_wanted || known->is_wanted;
    if (known->path && rank(known) > rank(&file)) {
        free(file.path);
    } else {
        free(known->path);
        *known = file;
    }
}

/* Files that are not wanted count too: they are not lost, and their receipts must stay. */
static bool list(sl_outbox *outbox, sl_string_set *earlier_complaints)
{
    DIR *folder = opendir(outbox->real_folder);
    if (!folder)
        return SL_FAIL("%s: %s", outbox->real_folder, strerror(errno));
    for (const struct dirent *entry = NULL; (entry = readdir(folder));) {
        bool wanted = is_wanted(outbox, entry->d_name);
        if (!wanted && !is_slot_name(entry->d_name))
            continue;
        sl_outbox_file file = identify(sl_format("%s%s", outbox->folder, entry->d_name));
        file.is_wanted = wanted && sl_filter_keeps_process(outbox->filter, (uint32_t)file.id.pid);
        if (file.id.pid) {
            add_file(outbox, file);
            continue;
        }
        if (wanted)
            complain(outbox, &file, earlier_complaints);
        free(file.path);
    }
    closedir(folder);
    return true;
}

bool sl_outbox_scan_again(sl_outbox *outbox)
{
    sl_string_set earlier = outbox->complaints;
    outbox->complaints = sl_string_set_new();
    bool is_listed = list(outbox, &earlier);
    sl_string_set_free(&earlier);
    return is_listed;
}

bool sl_outbox_scan(sl_outbox *outbox)
{
    forget_files(outbox);
    return sl_outbox_scan_again(outbox);
}
