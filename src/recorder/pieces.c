/* Goes on in a new file when the present one is big or old enough. The new piece begins with all
 * that its records refer to, under the same ids, so it opens alone and also joins the last one. */
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/compiler.h"
#include "base/varint.h"
#include "recorder/disk_cap.h"
#include "recorder/state.h"

enum {
    ROW_SIZE_MAX = 3 * SL_VARINT_MAX,
};

/*  | number | wall time | busy time | names so far | cycles so far | */
static void emit_piece(sl_recorder *recorder)
{
    const uint64_t fields[] = {recorder->pieces.number,
                               recorder->pieces.start_ns - recorder->start_ns, recorder->busy_ns,
                               recorder->origins.name_count, recorder->timeline.cycle_count};
    sl_recorder_emit_numbers(recorder, SL_TAG_PIECE, fields, SL_COUNT_OF(fields));
}

/* ---- The cap ---- */

static void keep_to_cap(sl_recorder *recorder)
{
    sl_pieces *pieces = &recorder->pieces;
    pieces->size_limit = pieces->rotate_bytes ? pieces->rotate_bytes : UINT64_MAX;
    sl_disk_cap cap = {.bytes = pieces->max_disk_bytes,
                       .pattern = pieces->pattern,
                       .piece_bytes = pieces->size_limit,
                       .least_piece_bytes = 2 * pieces->opening_size,
                       .overshoot = pieces->largest_step + SL_RESERVE_STEP};
    if (!cap.bytes)
        return;
    bool is_kept = sl_disk_cap_enforce(&cap);
    pieces->size_limit = cap.piece_bytes;
    if (!is_kept || pieces->has_passed_cap)
        sl_recorder_warn(recorder, "disk",
                         is_kept
                             ? ""
                             : "--max-disk is too small for the pieces that are being written, so "
                               "earlier ones are deleted at once and it may still be passed");
    pieces->has_passed_cap = !is_kept;
}

void sl_pieces_start(sl_recorder *recorder, const sl_recorder_options *options)
{
    sl_pieces *pieces = &recorder->pieces;
    struct stat status;
    /* Rotation would put a file in the place of /dev/null. */
    bool is_file = fstat(recorder->sink.output.fd, &status) == 0 && S_ISREG(status.st_mode);
    pieces->number =
        is_file && (options->rotate_bytes || options->rotate_seconds || options->max_disk_bytes);
    pieces->run = options->run;
    pieces->rotate_bytes = options->rotate_bytes;
    pieces->rotate_seconds = options->rotate_seconds;
    pieces->max_disk_bytes = options->max_disk_bytes;
    pieces->start_ns = recorder->start_ns;
    pieces->keepsakes = sl_keepsakes_new();
    snprintf(pieces->pattern, sizeof pieces->pattern, "%s", options->output);
}

void sl_pieces_announce(sl_recorder *recorder)
{
    if (!recorder->pieces.number)
        return;
    emit_piece(recorder);
    keep_to_cap(recorder);
}

/* ---- A piece's opening ---- */

/* Ages matter only to the error of estimates from watched cycles, and take many more rows. */
static void carry(sl_recorder *recorder, const sl_tracked_list *list)
{
    uint32_t age = 0;
    for (size_t i = 0; i < list->count; i++) {
        const sl_tracked *entry = sl_tracked_list_at(list, i);
        uint32_t own_age = (recorder->survivors.collections + 1 - entry->born) & SL_BORN_MASK;
        if (recorder->watches_cycles && own_age != age) {
            sl_tally_flush_as(recorder, SL_TAG_CARRIED, age);
            age = own_age;
        }
        sl_tally_birth(recorder, entry);
    }
    sl_tally_flush_as(recorder, SL_TAG_CARRIED, age);
}

/*  | origin | objects | bytes | ...   What each counter has beyond the objects still in the lanes.
 */
static void emit_counted(sl_recorder *recorder)
{
    sl_record *record = &recorder->record;
    sl_liveness_tally_newborns(recorder);
    sl_origin_id previous = 0;
    for (sl_origin_id id = 1; id <= sl_table_last_id(&recorder->origins.table); id++) {
        const sl_counter *counter = sl_sink_counter(&recorder->sink, id - 1);
        uint32_t place = sl_origin_at(recorder, id)->tally;
        const sl_tally *waiting =
            place ? sl_vector_at(&recorder->tallies, place - 1) : &(sl_tally){0};
        sl_record_signed(record, (int64_t)id - previous);
        sl_record_number(record, counter->objects - waiting->born_objects);
        sl_record_number(record,
                         counter->birth_bytes + counter->gained_bytes - waiting->born_bytes);
        previous = record->size > SL_PAYLOAD_MAX - ROW_SIZE_MAX ? 0 : id;
        if (!previous)
            sl_recorder_emit(recorder, SL_TAG_COUNTED);
    }
    if (previous)
        sl_recorder_emit(recorder, SL_TAG_COUNTED);
    sl_tally_forget(recorder);
}

static void write_opening(sl_recorder *recorder)
{
    sl_keepsakes_repeat(recorder, SL_TAG_PROCESS);
    emit_piece(recorder);
    sl_keepsakes_drop_unused_names(recorder);
    static const sl_tag kept[] = {SL_TAG_PROPERTY, SL_TAG_WARNING, SL_TAG_NAME, SL_TAG_SAMPLING,
                                  SL_TAG_THREAD};
    for (size_t i = 0; i < SL_COUNT_OF(kept); i++)
        sl_keepsakes_repeat(recorder, kept[i]);
    sl_code_repeat(recorder);
    sl_origins_repeat(recorder);
    sl_timeline_repeat(recorder);
    carry(recorder, &recorder->survivors.old);
    carry(recorder, &recorder->survivors.young);
    sl_recorder_emit(recorder, SL_TAG_RESUME);
    emit_counted(recorder);
    if (!sl_recorder_has_failed(recorder))
        sl_recorder_check(recorder, sl_sink_bring_counters(&recorder->sink));
}

/* ---- Rotation ---- */

/* Until its opening is whole, the new piece has a name that no reader is given. */
static void rotate(sl_recorder *recorder)
{
    sl_pieces *pieces = &recorder->pieces;
    const char *path = sl_recorder_path(recorder);
    const struct stat own = {.st_dev = recorder->sink.device, .st_ino = recorder->sink.inode};
    sl_output_follow(&recorder->sink.output, &own, pieces->pattern, pieces->run);
    keep_to_cap(recorder);
    int error = sl_output_claim_next(&pieces->next, path, pieces->run);
    if (!sl_recorder_check(recorder, error))
        return;
    sl_timeline_flush(recorder);
    sl_recorder_encode_end(recorder, SL_END_ROTATED);
    sl_recorder_emit(recorder, SL_TAG_END);
    pieces->number++;
    pieces->start_ns = recorder->last_activity_ns;
    if (sl_recorder_check(recorder, sl_sink_move(&recorder->sink, pieces->next.fd)))
        write_opening(recorder);
    if (sl_recorder_has_failed(recorder))
        unlink(pieces->next.path);
    else
        sl_recorder_check(recorder, sl_output_rotate(&pieces->next, path, pieces->number - 1));
    pieces->opening_size = pieces->last_size = recorder->sink.size;
}

void sl_pieces_rotate_if_due(sl_recorder *recorder)
{
    sl_pieces *pieces = &recorder->pieces;
    if (!pieces->number || recorder->is_in_callback || recorder->snapshot)
        return;
    uint64_t size = recorder->sink.size;
    if (size - pieces->last_size > pieces->largest_step)
        pieces->largest_step = size - pieces->last_size;
    pieces->last_size = size;
    /* A piece that was mostly its opening would have the program do little but rotate. */
    bool is_big = size >= pieces->size_limit && size >= 2 * pieces->opening_size;
    bool is_old =
        pieces->rotate_seconds &&
        (sl_os_monotonic_ns() - pieces->start_ns) / SL_SECOND_NS >= pieces->rotate_seconds;
    if (!is_big && !is_old)
        return;
    rotate(recorder);
    /* One snapshot must not hold room for ever. */
    pieces->largest_step /= 2;
}
