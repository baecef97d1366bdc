#include "top/monitor.h"

#include <unistd.h>

#include "base/os.h"
#include "reader/folders.h"
#include "reader/input_set.h"
#include "util/errors.h"

enum {
    ROTATION_TRIES = 25,
    ROTATION_WAIT_US = 20000,
};

typedef struct {
    sl_identity identity;
    sl_activity counted;
    uint64_t reading; /* the last that read it */
    bool is_finished;
} piece;

typedef struct {
    sl_identity identity; /* with no piece */
    uint32_t last_piece;
    bool goes_on;     /* it has not been seen to end */
    uint64_t reading; /* the last that found it running */
} process;

sl_monitor sl_monitor_new(const sl_filter *filter, sl_key key, bool to_app)
{
    return (sl_monitor){.query = {*filter, key, to_app, sl_string_set_new()},
                        .shown = sl_activity_new(),
                        .pieces = SL_TABLE_OF(piece, sl_identity),
                        .processes = SL_TABLE_OF(process, sl_identity),
                        .counted = sl_activity_new(),
                        .ended = sl_activity_new()};
}

void sl_monitor_free(sl_monitor *monitor)
{
    SL_FOR_EACH (piece, each, &monitor->pieces.entries)
        sl_activity_clear(&each->counted);
    sl_table_free(&monitor->pieces);
    sl_table_free(&monitor->processes);
    sl_activity_clear(&monitor->shown);
    sl_activity_clear(&monitor->counted);
    sl_activity_clear(&monitor->ended);
    sl_string_set_free(&monitor->query.names);
}

static process *process_of(sl_monitor *monitor, sl_identity identity)
{
    identity.piece = 0;
    return sl_entry(&monitor->processes, &identity);
}

static bool needs_reading(const sl_monitor *monitor, sl_identity identity)
{
    const piece *known = sl_table_find_entry(&monitor->pieces, &identity);
    return !known || !(known->is_finished || known->reading == monitor->readings);
}

/* ---- One piece ---- */

/* Counts what is new in a piece, and takes `now` over. `seconds` are those of the whole piece. */
static void count(sl_monitor *monitor, const sl_recording *recording, sl_activity now,
                  double seconds)
{
    sl_identity identity = sl_recording_identity(recording);
    piece *own = sl_entry(&monitor->pieces, &identity);
    sl_activity change = sl_activity_new();
    sl_activity_add_counts(&change, &now, 1);
    sl_activity_add_counts(&change, &own->counted, -1);
    sl_activity_add_counts(&monitor->counted, &change, 1);
    bool is_recent = monitor->readings > 1 && !now.is_estimated &&
                     (own->reading || recording->start_unix_ns >= monitor->last_unix_ns);
    if (is_recent)
        sl_activity_add_rates(&monitor->shown, &change,
                              (double)(int64_t)(monitor->now_unix_ns - monitor->last_unix_ns) /
                                  1e9);
    sl_activity_clear(&change);

    own->reading = monitor->readings;
    own->is_finished = recording->ending != SL_ENDING_RUNNING;
    if (own->is_finished || !is_recent)
        sl_activity_add_rates(&now, &now, seconds);
    if (!own->is_finished) {
        sl_activity_add_processes(&monitor->shown, &now);
        sl_append_copies(&monitor->shown.warnings, &now.warnings);
    } else if (recording->ending != SL_ENDING_ROTATED ||
               (monitor->readings == 1 && now.processes)) {
        sl_activity_add_processes(&monitor->ended, &now);
        sl_append_copies(&monitor->counted.warnings, &now.warnings);
    }
    sl_activity_clear(&own->counted);
    if (own->is_finished)
        sl_activity_clear(&now);
    own->counted = now;
}

/* `others` are the identities of the files beside it, which say whether an exec replaced it. */
static void add_piece(sl_monitor *monitor, const sl_recording *recording, const char *path,
                      const sl_vector *others)
{
    sl_identity identity = sl_recording_identity(recording);
    bool is_beginning = !identity.pid && recording->ending == SL_ENDING_RUNNING;
    if (is_beginning || !needs_reading(monitor, identity) ||
        !sl_filter_keeps_process(&monitor->query.filter, identity.pid))
        return;
    sl_profile profile = sl_activity_ask(&monitor->query);
    profile.is_part_of_whole = true;
    SL_FOR_EACH (const sl_identity, other, others)
        sl_append(&profile.expected, other);
    sl_profile_add(&profile, recording, path);
    sl_activity now = sl_activity_new();
    double seconds = sl_activity_take(&now, &profile, &monitor->query);
    sl_profile_free(&profile);
    if (identity.piece > 1)
        sl_append_format(&now.warnings, "pid %u: growth is since piece %u began",
                         (unsigned)identity.pid, (unsigned)identity.piece);
    count(monitor, recording, now, seconds);

    process *owner = process_of(monitor, identity);
    if (identity.piece > owner->last_piece + 1)
        sl_append_format(&monitor->counted.warnings,
                         owner->last_piece ? "pid %u: pieces before %u were gone before "
                                             "they were read, so counts are too low"
                                           : "pid %u: counts begin with piece %u",
                         (unsigned)identity.pid, (unsigned)identity.piece);
    if (identity.piece < owner->last_piece)
        return;
    owner->last_piece = identity.piece;
    owner->goes_on =
        recording->ending == SL_ENDING_RUNNING || recording->ending == SL_ENDING_ROTATED;
    owner->reading = recording->ending == SL_ENDING_RUNNING ? monitor->readings : 0;
}

/* ---- The files ---- */

/* Finishes the pieces that have been rotated away from this name since the last reading. */
static void catch_up(sl_monitor *monitor, const char *path, sl_identity present,
                     const sl_vector *others)
{
    sl_identity wanted = present;
    for (wanted.piece = process_of(monitor, present)->last_piece;
         wanted.piece && wanted.piece < present.piece; wanted.piece++) {
        char found[PATH_MAX];
        sl_recording recording = {0};
        if (needs_reading(monitor, wanted) && sl_input_set_find_piece(found, path, wanted) &&
            sl_recording_open(&recording, found))
            add_piece(monitor, &recording, found, others);
        sl_recording_free(&recording);
    }
}

/* In a rotation, a process is for a moment in no running file. */
static bool is_any_rotating(const sl_monitor *monitor)
{
    SL_FOR_EACH (const process, each, &monitor->processes.entries) {
        if (each->goes_on && each->reading != monitor->readings)
            return true;
    }
    return false;
}

/* Returns what went wrong, which the caller frees, or NULL. */
static char *read_files(sl_monitor *monitor, const sl_vector *paths)
{
    sl_errors_hold();
    sl_vector files = SL_VECTOR_OF(char *);
    SL_FOR_EACH (char *, path, paths)
        sl_folders_add(&files, *path);
    sl_input_set inputs = sl_input_set_new(files.items, files.count);
    sl_vector identities = sl_input_set_identities(&inputs);
    SL_FOR_EACH (const sl_input_file, file, &inputs.files) {
        sl_recording recording = {0};
        bool is_wanted = needs_reading(monitor, file->identity) &&
                         sl_filter_keeps_process(&monitor->query.filter, file->identity.pid);
        if ((is_wanted || !file->identity.pid) && sl_recording_open(&recording, file->path)) {
            catch_up(monitor, file->path, sl_recording_identity(&recording), &identities);
            add_piece(monitor, &recording, file->path, &identities);
        }
        sl_recording_free(&recording);
    }
    sl_vector_free(&identities);
    sl_input_set_free(&inputs);
    sl_free_texts(&files);
    return sl_errors_release();
}

void sl_monitor_read(sl_monitor *monitor, const sl_vector *paths)
{
    sl_activity *shown = &monitor->shown;
    sl_activity_clear(shown);
    monitor->last_unix_ns = monitor->now_unix_ns;
    monitor->now_unix_ns = sl_os_unix_ns();
    int tries = monitor->readings++ ? ROTATION_TRIES : 2;
    char *errors = read_files(monitor, paths);
    while (--tries > 0 && is_any_rotating(monitor)) {
        usleep(ROTATION_WAIT_US);
        free(errors);
        errors = read_files(monitor, paths);
    }
    if (!shown->running) {
        sl_activity_clear(shown);
        sl_activity_add_processes(shown, &monitor->ended);
    }
    if (errors)
        sl_append_text(&shown->warnings, errors);
    SL_FOR_EACH (process, each, &monitor->processes.entries)
        each->goes_on &= each->reading == monitor->readings;
    sl_activity_add_counts(shown, &monitor->counted, 1);
    sl_append_copies(&shown->warnings, &monitor->counted.warnings);
}

bool sl_monitor_read_once(sl_monitor *monitor, const sl_vector *paths, bool is_lenient)
{
    sl_vector files = SL_VECTOR_OF(char *);
    bool is_read = true;
    SL_FOR_EACH (char *, path, paths)
        is_read = is_read && sl_folders_add(&files, *path);
    sl_profile profile = sl_activity_ask(&monitor->query);
    is_read = is_read && (sl_profile_read(&profile, files.items, files.count, is_lenient) ||
                          (is_lenient && profile.processes.count > 0));
    if (is_read)
        sl_activity_add_rates(&monitor->shown, &monitor->shown,
                              sl_activity_take(&monitor->shown, &profile, &monitor->query));
    sl_profile_free(&profile);
    sl_free_texts(&files);
    return is_read;
}
