/* Opens a recording: checks its header, reads it up to its last good record, and tells how it
 * ended. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/os.h"
#include "base/varint.h"
#include "reader/code_names.h"
#include "reader/definitions.h"
#include "reader/events.h"
#include "reader/loads.h"
#include "reader/native_blocks.h"
#include "reader/nursery.h"
#include "reader/requests.h"
#include "reader/rotation.h"
#include "reader/samples.h"
#include "reader/shrinkage.h"
#include "reader/weights.h"
#include "util/errors.h"

enum {
    READ_SIZE = 1 << 20,
    /* With the records of the process and the piece. */
    PEEK_SIZE = 128,
};

static bool starts_like_a_recording(const sl_vector *bytes)
{
    size_t size = bytes->count < SL_MAGIC_SIZE ? bytes->count : SL_MAGIC_SIZE;
    return size == 0 || memcmp(bytes->items, SL_FORMAT_MAGIC, size) == 0;
}

/* A header that is cut off before its version may be of ours. */
static uint64_t version_of(const sl_vector *bytes)
{
    if (bytes->count < SL_RUN_OFFSET)
        return SL_FORMAT_VERSION;
    return sl_fixed_get(sl_vector_at(bytes, SL_VERSION_OFFSET), sizeof(uint32_t));
}

static bool has_known_header(const sl_vector *bytes)
{
    return bytes->count > 0 && starts_like_a_recording(bytes) &&
           version_of(bytes) - 1 < SL_FORMAT_VERSION;
}

static bool refuse_header(const char *path, const sl_vector *bytes)
{
    if (bytes->count == 0)
        return SL_FAIL("%s: the file is empty", path);
    bool has_magic = starts_like_a_recording(bytes);
    if (has_magic && version_of(bytes) > SL_FORMAT_VERSION)
        return SL_FAIL("%s: recorded in format version %u by a newer Slotlight, and this one reads "
                       "up to version %d; upgrade it",
                       path, (unsigned)version_of(bytes), SL_FORMAT_VERSION);
    if (bytes->count > 2 && memcmp(bytes->items, "\x1f\x8b", 2) == 0)
        return SL_FAIL("%s: the file is compressed; unpack it with gunzip first", path);
    if (!has_magic && memmem(bytes->items, sl_lesser_of(bytes->count, SL_MAGIC_SIZE), "SLOT", 4))
        return SL_FAIL("%s: the recording was changed by being copied as text; copy it as binary",
                       path);
    return SL_FAIL("%s: not a Slotlight recording", path);
}

static bool are_all_zero(const uint8_t *at, const uint8_t *end)
{
    while (at < end && *at == 0)
        at++;
    return at == end;
}

/* A writer leaves reserved zeroes after its last record, and at most one unfinished record. */
static sl_ending ending_at(const sl_fields *rest)
{
    if (rest->at == rest->end || *rest->at != SL_TAG_NONE)
        return SL_ENDING_CUT;
    sl_fields unfinished = {rest->at + 1, rest->end, false};
    uint64_t size = sl_fields_number(&unfinished);
    if (unfinished.is_invalid || size > (uint64_t)(rest->end - unfinished.at))
        return SL_ENDING_CUT;
    return are_all_zero(unfinished.at + size, rest->end) ? SL_ENDING_ABRUPT : SL_ENDING_DAMAGED;
}

static void take_stragglers(sl_recording *recording, sl_event_reader *events)
{
    sl_vector_free(&recording->survey.stragglers);
    recording->survey.stragglers = events->selected;
    events->selected = SL_VECTOR_OF(sl_event);
}

static double count_objects(const sl_vector *events)
{
    double objects = 0;
    SL_FOR_EACH (const sl_event, event, events)
        objects += event->objects;
    return objects;
}

/* By the last survey the program may have let go of them. */
static void offer_unprotected(sl_recording *recording, sl_event_reader *events)
{
    if (count_objects(&events->unprotected) <= count_objects(&recording->unprotected))
        return;
    sl_vector_free(&recording->unprotected);
    recording->unprotected = events->unprotected;
    events->unprotected = SL_VECTOR_OF(sl_event);
}

static void note_shrinkage(void *context, const sl_event *event)
{
    sl_recording *recording = context;
    sl_event uncovered = sl_event_uncovered(*event);
    sl_shrinkage_note(&recording->shrinkage, event);
    sl_shrinkage_note(&recording->uncovered_shrinkage, &uncovered);
}

static void read_records(sl_recording *recording, sl_event_reader *events)
{
    const uint8_t *bytes = recording->bytes.items;
    sl_fields rest = {bytes + SL_HEADER_SIZE, bytes + recording->bytes.count, false};
    recording->good_size = SL_HEADER_SIZE;
    for (sl_tag tag = SL_TAG_NONE; tag != SL_TAG_END;) {
        sl_fields record;
        tag = sl_fields_record(&rest, &record);
        if (tag == SL_TAG_NONE) {
            recording->ending = ending_at(&rest);
            return;
        }
        sl_fields definition = record;
        definition.is_invalid = !sl_event_reader_accepts(events, tag, record);
        sl_definitions_read(recording, tag, &definition);
        if (definition.is_invalid) {
            recording->ending = SL_ENDING_DAMAGED;
            return;
        }
        if (tag == SL_TAG_SURVEY) {
            take_stragglers(recording, events);
            offer_unprotected(recording, events);
        }
        if (tag == SL_TAG_SPELL)
            sl_nursery_offer_pinned(&recording->nursery, &events->selected);
        sl_event_reader_read(events, tag, record, note_shrinkage, recording);
        if (recording->good_size / READ_SIZE != (size_t)(rest.at - bytes) / READ_SIZE)
            sl_progress_refresh();
        recording->good_size = (size_t)(rest.at - bytes);
    }
    /* Such as two recordings joined by cat, of which only the first would be counted. */
    if (!are_all_zero(rest.at, rest.end))
        recording->ending = SL_ENDING_DAMAGED;
}

void sl_recording_parse_quietly(sl_recording *recording, sl_vector bytes, bool is_being_written)
{
    *recording = sl_recording_new(bytes);
    recording->shrinkage = sl_shrinkage_new();
    recording->uncovered_shrinkage = sl_shrinkage_new();
    if (!has_known_header(&bytes) || bytes.count < SL_HEADER_SIZE)
        return;
    recording->run = sl_fixed_get(sl_vector_at(&bytes, SL_RUN_OFFSET), sizeof recording->run);

    sl_event_reader events = sl_event_reader_new();
    read_records(recording, &events);
    recording->nursery.buffers = events.buffers;
    events.buffers = SL_VECTOR_OF(sl_event);
    sl_loads_finish(recording);
    sl_code_names_correct(recording);
    sl_requests_finish(recording);
    sl_samples_finish(recording);
    sl_native_blocks_finish(recording);
    sl_rotation_shift_times(recording);
    sl_ending ending = recording->ending;
    if (is_being_written && ending != SL_ENDING_COMPLETE && ending != SL_ENDING_EARLY &&
        ending != SL_ENDING_ROTATED)
        recording->ending = SL_ENDING_RUNNING;
    /* After a cut the counters hold objects whose origins may be among the lost records. After a
     * rotation, the next piece has them. */
    if (recording->ending != SL_ENDING_CUT && recording->ending != SL_ENDING_DAMAGED &&
        ending != SL_ENDING_ROTATED)
        sl_event_reader_find_unlogged(&events, &recording->unlogged);
    sl_event_reader_free(&events);
    SL_FOR_EACH (const sl_event, event, &recording->unlogged)
        note_shrinkage(recording, event);
    sl_shrinkage_finish(&recording->shrinkage);
    sl_shrinkage_finish(&recording->uncovered_shrinkage);
    sl_weights_compute(recording);
}

bool sl_recording_check_header(const sl_recording *recording, const char *path)
{
    return has_known_header(&recording->bytes) || refuse_header(path, &recording->bytes);
}

bool sl_recording_parse(sl_recording *recording, const char *path, sl_vector bytes,
                        bool is_being_written)
{
    sl_recording_parse_quietly(recording, bytes, is_being_written);
    return sl_recording_check_header(recording, path);
}

/* Not mapped, because a writer trims its file. A foreign file is not read beyond its start. */
static int read_all(int fd, sl_vector *bytes)
{
    for (ssize_t size = 1; size != 0 && starts_like_a_recording(bytes);) {
        size = read(fd, sl_need(sl_vector_extend(bytes, READ_SIZE)), READ_SIZE);
        bytes->count -= READ_SIZE - (size > 0 ? (size_t)size : 0);
        if (size < 0 && errno != EINTR)
            return errno;
        sl_memory_cap_note_input(size > 0 ? (uint64_t)size : 0);
    }
    return 0;
}

int sl_recording_read_file(const char *path, sl_vector *bytes, bool *is_being_written)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return errno;
    *is_being_written = sl_os_file_is_locked(fd);
    int error = read_all(fd, bytes);
    close(fd);
    return error;
}

bool sl_recording_open(sl_recording *recording, const char *path)
{
    sl_vector bytes = SL_VECTOR_OF(uint8_t);
    bool is_being_written = false;
    int error = sl_recording_read_file(path, &bytes, &is_being_written);
    if (!error)
        return sl_recording_parse(recording, path, bytes, is_being_written);
    *recording = (sl_recording){.bytes = bytes};
    return SL_FAIL("%s: %s", path, strerror(error));
}

void sl_recording_peek_bytes(sl_recording *recording, const void *bytes, size_t size)
{
    sl_vector start = SL_VECTOR_OF(uint8_t);
    size = size < PEEK_SIZE ? size : PEEK_SIZE;
    if (size)
        memcpy(sl_need(sl_vector_extend(&start, size)), bytes, size);
    sl_recording_parse_quietly(recording, start, false);
}

void sl_recording_peek(sl_recording *recording, const char *path)
{
    uint8_t start[PEEK_SIZE];
    struct stat status;
    bool is_regular = stat(path, &status) == 0 && S_ISREG(status.st_mode);
    int fd = is_regular ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    ssize_t size = fd < 0 ? 0 : read(fd, start, sizeof start);
    if (fd >= 0)
        close(fd);
    sl_recording_peek_bytes(recording, start, size > 0 ? (size_t)size : 0);
}
