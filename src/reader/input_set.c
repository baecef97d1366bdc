#include "reader/input_set.h"

#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "files/file_name.h"
#include "reader/fields.h"
#include "util/errors.h"

sl_identity sl_file_identity(const char *path)
{
    sl_recording start;
    sl_recording_peek(&start, path);
    sl_identity identity = sl_recording_identity(&start);
    sl_recording_free(&start);
    return identity;
}

static int compare_files(const void *left_file, const void *right_file)
{
    const sl_input_file *left = left_file;
    const sl_input_file *right = right_file;
    if (left->group != right->group)
        return left->group < right->group ? -1 : 1;
    return (left->identity.piece > right->identity.piece) -
           (left->identity.piece < right->identity.piece);
}

sl_input_set sl_input_set_new(char *const *paths, size_t count)
{
    typedef struct {
        sl_identity process;
        size_t group;
    } known_process;
    sl_input_set inputs = {SL_VECTOR_OF(sl_input_file), 0};
    sl_table processes = SL_TABLE_OF(known_process, sl_identity);
    for (size_t i = 0; i < count; i++) {
        sl_input_file file = {paths[i], sl_file_identity(paths[i]), i + 1};
        if (file.identity.piece) {
            sl_identity process = file.identity;
            process.piece = 0;
            known_process *known = sl_entry(&processes, &process);
            file.group = known->group = known->group ? known->group : file.group;
        }
        sl_append(&inputs.files, &file);
    }
    sl_table_free(&processes);
    sl_vector_sort(&inputs.files, compare_files);
    return inputs;
}

void sl_input_set_free(sl_input_set *inputs)
{
    sl_vector_free(&inputs->files);
}

sl_vector sl_input_set_identities(const sl_input_set *inputs)
{
    sl_vector identities = SL_VECTOR_OF(sl_identity);
    SL_FOR_EACH (const sl_input_file, file, &inputs->files)
        sl_append(&identities, &file->identity);
    return identities;
}

/* Where the first record with this tag begins, or 0. `*record` becomes its fields. */
static size_t find_record(const sl_vector *bytes, size_t from, sl_tag wanted, sl_fields *record)
{
    const uint8_t *start = bytes->items;
    if (bytes->count < from)
        return 0;
    sl_fields rest = {start + from, start + bytes->count, false};
    for (const uint8_t *at = rest.at;; at = rest.at) {
        sl_tag tag = sl_fields_record(&rest, record);
        if (tag == wanted || tag == SL_TAG_NONE)
            return tag ? (size_t)(at - start) : 0;
    }
}

static size_t find_rotation(const sl_vector *bytes, size_t from)
{
    sl_fields record = {0};
    size_t at = find_record(bytes, from, SL_TAG_END, &record);
    for (int time = 0; at && time < 2; time++)
        sl_fields_number(&record);
    return at && sl_fields_number(&record) == SL_END_ROTATED ? at : 0;
}

/* A file can have been rotated away since it was looked at. */
static bool is_piece(const sl_vector *bytes, sl_identity wanted)
{
    sl_recording start;
    sl_recording_peek_bytes(&start, bytes->items, bytes->count);
    sl_identity found = sl_recording_identity(&start);
    sl_recording_free(&start);
    return memcmp(&found, &wanted, sizeof found) == 0;
}

/* Puts the file in place of the end of `whole`, less its opening, which `whole` has said already.
 * `*last_start` is where the last piece begins. */
static bool join(sl_vector *whole, size_t *last_start, const sl_input_file *file,
                 bool *is_being_written)
{
    size_t end = find_rotation(whole, *last_start);
    sl_vector bytes = SL_VECTOR_OF(uint8_t);
    sl_fields record;
    bool is_locked = false;
    size_t resumption = 0;
    if (end && sl_recording_read_file(file->path, &bytes, &is_locked) == 0 &&
        is_piece(&bytes, file->identity))
        resumption = find_record(&bytes, SL_HEADER_SIZE, SL_TAG_RESUME, &record);
    if (resumption) {
        size_t size = bytes.count - resumption;
        *last_start = whole->count = end;
        memcpy(sl_need(sl_vector_extend(whole, size)), sl_vector_at(&bytes, resumption), size);
        *is_being_written = is_locked;
    }
    sl_vector_free(&bytes);
    return resumption;
}

/* The disk cap may have deleted it since it was named. */
static bool is_gone(const sl_input_set *inputs)
{
    const sl_input_file *file = sl_vector_at(&inputs->files, inputs->next);
    return inputs->next + 1 < inputs->files.count && file[1].group == file->group &&
           access(file->path, F_OK) != 0;
}

void sl_input_set_load_next(sl_input_set *inputs, sl_loaded_recording *input)
{
    while (is_gone(inputs))
        inputs->next++;
    const sl_input_file *last = sl_vector_at(&inputs->files, inputs->next++);
    sl_vector bytes = SL_VECTOR_OF(uint8_t);
    bool is_being_written = false;
    int error = sl_recording_read_file(last->path, &bytes, &is_being_written);
    bool is_as_seen = !error && last->identity.piece && is_piece(&bytes, last->identity);
    for (size_t last_start = SL_HEADER_SIZE; is_as_seen && sl_input_set_has_more(inputs);
         inputs->next++) {
        const sl_input_file *file = sl_vector_at(&inputs->files, inputs->next);
        uint32_t step = file->identity.piece - last->identity.piece;
        if (file->group != last->group || step > 1 ||
            (step == 1 && !join(&bytes, &last_start, file, &is_being_written)))
            break;
        last = file;
    }
    *input = (sl_loaded_recording){{.bytes = bytes}, last->path, error};
    if (!error)
        sl_recording_parse_quietly(&input->recording, bytes, is_being_written);
}

bool sl_loaded_recording_check(const sl_loaded_recording *input)
{
    return input->error ? SL_FAIL("%s: %s", input->path, strerror(input->error))
                        : sl_recording_check_header(&input->recording, input->path);
}

bool sl_input_set_open_next(sl_input_set *inputs, sl_recording *recording, const char **path)
{
    sl_loaded_recording input;
    sl_input_set_load_next(inputs, &input);
    *recording = input.recording;
    *path = input.path;
    return sl_loaded_recording_check(&input);
}

bool sl_input_set_find_piece(char name[PATH_MAX], const char *path, sl_identity wanted)
{
    for (unsigned attempt = 0; sl_file_name_of_piece(name, path, wanted.piece, attempt);
         attempt++) {
        /* What took the first name may have gone since. */
        struct stat status = {0};
        if (lstat(name, &status) != 0 && attempt > 0)
            return false;
        sl_identity found = S_ISREG(status.st_mode) || S_ISLNK(status.st_mode)
                                ? sl_file_identity(name)
                                : (sl_identity){0};
        if (memcmp(&found, &wanted, sizeof found) == 0)
            return true;
    }
    return false;
}

/* A file can be cut off before it says when it began. Offsets are whole microseconds, as samples'
 * times are. */
uint64_t sl_run_offset_ns(const sl_vector *identities, const sl_recording *recording)
{
    uint64_t first_ns = sl_recording_identity(recording).start_unix_ns;
    SL_FOR_EACH (const sl_identity, other, identities) {
        if (other->run == recording->run && other->start_unix_ns)
            first_ns = sl_lesser_of(first_ns, other->start_unix_ns);
    }
    return (recording->start_unix_ns - first_ns) / 1000 * 1000;
}

uint64_t sl_input_set_end_ns(const sl_input_set *inputs, const sl_vector *identities,
                             uint64_t enough_ns)
{
    SL_FOR_EACH (const sl_input_file, file, &inputs->files) {
        struct stat status;
        if (stat(file->path, &status) == 0 && !S_ISREG(status.st_mode))
            return UINT64_MAX;
    }
    uint64_t end_ns = 0;
    for (sl_input_set ahead = *inputs; sl_input_set_has_more(&ahead) && end_ns <= enough_ns;) {
        sl_loaded_recording input;
        sl_input_set_load_next(&ahead, &input);
        sl_recording recording = input.recording;
        uint64_t offset_ns = sl_run_offset_ns(identities, &recording);
        end_ns = sl_greater_of(end_ns,
                               offset_ns + sl_lesser_of(recording.wall_ns, UINT64_MAX - offset_ns));
        sl_recording_free(&recording);
    }
    return end_ns;
}

void sl_input_set_find_pieces(const char *path, sl_vector *paths)
{
    char name[PATH_MAX];
    sl_identity wanted = sl_file_identity(path);
    while (wanted.piece-- > 1 && sl_input_set_find_piece(name, path, wanted))
        sl_append(paths, &(char *){sl_need(strdup(name))});
}
