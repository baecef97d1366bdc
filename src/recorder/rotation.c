#include "recorder/rotation.h"

#include <stdio.h>
#include <unistd.h>

#include "base/varint.h"
#include "recorder/disk_cap.h"
#include "recorder/lane.h"
#include "recorder/metadata_cache.h"
#include "recorder/native_blocks.h"
#include "recorder/origins.h"
#include "recorder/proportional_memory.h"
#include "recorder/recorder.h"
#include "recorder/requests.h"
#include "recorder/resident_memory.h"
#include "recorder/sharing.h"
#include "recorder/stack_storage.h"
#include "recorder/tally.h"
#include "recorder/timeline.h"

enum {
    ROW_SIZE_MAX = 3 * SL_VARINT_MAX,
};

/*  | number | wall time | busy time | names so far | cycles so far | */
static void emit_piece(sl_recorder *recorder)
{
    const uint64_t fields[] = {recorder->rotation.number,
                               recorder->rotation.start_ns - recorder->start_ns, recorder->busy_ns,
                               recorder->origins.name_count, recorder->timeline.cycle_count};
    sl_recorder_emit_numbers(recorder, SL_TAG_PIECE, fields, SL_COUNT_OF(fields));
}

/* ---- The cap ---- */

static void keep_to_cap(sl_recorder *recorder)
{
    sl_rotation_state *rotation = &recorder->rotation;
    rotation->size_limit = rotation->rotate_bytes ? rotation->rotate_bytes : UINT64_MAX;
    sl_disk_cap cap = {.bytes = rotation->max_disk_bytes,
                       .pattern = rotation->pattern,
                       .piece_bytes = rotation->size_limit,
                       .least_piece_bytes = 2 * rotation->opening_size,
                       .overshoot = rotation->largest_step + SL_RESERVE_STEP};
    if (!cap.bytes)
        return;
    bool is_kept = sl_disk_cap_enforce(&cap);
    rotation->size_limit = cap.piece_bytes;
    if (!is_kept || rotation->has_passed_cap)
        sl_recorder_warn(recorder, "disk",
                         is_kept
                             ? ""
                             : "--max-disk is too small for the pieces that are being written, so "
                               "earlier ones are deleted at once and it may still be passed");
    rotation->has_passed_cap = !is_kept;
}

void sl_rotation_prepare(sl_recorder *recorder, const sl_recorder_options *options)
{
    sl_rotation_state *rotation = &recorder->rotation;
    struct stat status;
    /* Rotation would put a file in the place of /dev/null. */
    bool is_file = fstat(recorder->sink.output.fd, &status) == 0 && S_ISREG(status.st_mode);
    rotation->number =
        is_file && (options->rotate_bytes || options->rotate_seconds || options->max_disk_bytes);
    rotation->run = options->run;
    rotation->rotate_bytes = options->rotate_bytes;
    rotation->rotate_seconds = options->rotate_seconds;
    rotation->max_disk_bytes = options->max_disk_bytes;
    rotation->start_ns = recorder->start_ns;
    recorder->metadata = sl_metadata_cache_new();
    snprintf(rotation->pattern, sizeof rotation->pattern, "%s", options->output);
}

void sl_rotation_begin_first_piece(sl_recorder *recorder)
{
    if (!recorder->rotation.number)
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
    sl_lanes_tally(recorder);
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

static void repeat_metadata(sl_recorder *recorder, sl_tag tag)
{
    if (!sl_recorder_has_failed(recorder))
        sl_recorder_check(recorder,
                          sl_metadata_cache_repeat(&recorder->metadata, tag, &recorder->sink));
}

static void drop_unused_names(sl_recorder *recorder)
{
    for (sl_origin_id id = 1; id <= sl_table_last_id(&recorder->origins.table); id++) {
        const sl_origin *origin = &sl_origin_at(recorder, id)->key.origin;
        sl_metadata_cache_keep_name(&recorder->metadata, origin->class_name);
        sl_metadata_cache_keep_name(&recorder->metadata, origin->thread);
        sl_metadata_cache_keep_name(&recorder->metadata, origin->path);
    }
    sl_native_blocks_keep_names(recorder);
    sl_metadata_cache_drop_unused_names(&recorder->metadata);
}

static void write_opening(sl_recorder *recorder)
{
    repeat_metadata(recorder, SL_TAG_PROCESS);
    emit_piece(recorder);
    drop_unused_names(recorder);
    static const sl_tag kept[] = {SL_TAG_PROPERTY, SL_TAG_WARNING, SL_TAG_NAME, SL_TAG_SAMPLING,
                                  SL_TAG_THREAD};
    for (size_t i = 0; i < SL_COUNT_OF(kept); i++)
        repeat_metadata(recorder, kept[i]);
    sl_stack_storage_repeat(recorder);
    sl_origins_repeat(recorder);
    sl_gc_timeline_repeat(recorder);
    carry(recorder, &recorder->survivors.old);
    carry(recorder, &recorder->survivors.young);
    sl_native_blocks_repeat(recorder);
    sl_recorder_emit(recorder, SL_TAG_RESUME);
    emit_counted(recorder);
    sl_resident_memory_write(recorder);
    sl_proportional_memory_repeat(recorder);
    sl_sharing_repeat(recorder);
    if (!sl_recorder_has_failed(recorder))
        sl_recorder_check(recorder, sl_sink_bring_counters(&recorder->sink));
}

/* ---- Rotation ---- */

/* Until its opening is whole, the new piece has a name that no reader is given. */
static void rotate(sl_recorder *recorder)
{
    sl_rotation_state *rotation = &recorder->rotation;
    const char *path = sl_recorder_path(recorder);
    const struct stat own = {.st_dev = recorder->sink.device, .st_ino = recorder->sink.inode};
    sl_output_follow(&recorder->sink.output, &own, rotation->pattern, rotation->run);
    keep_to_cap(recorder);
    int error = sl_output_claim_next(&rotation->next, path, rotation->run);
    if (!sl_recorder_check(recorder, error))
        return;
    sl_gc_timeline_flush(recorder);
    sl_requests_flush(recorder);
    sl_resident_memory_write(recorder);
    sl_recorder_encode_end(recorder, SL_END_ROTATED);
    sl_recorder_emit(recorder, SL_TAG_END);
    rotation->number++;
    recorder->written_epoch = (sl_epoch){0};
    rotation->start_ns = recorder->last_activity_ns;
    if (sl_recorder_check(recorder, sl_sink_move(&recorder->sink, rotation->next.fd)))
        write_opening(recorder);
    if (sl_recorder_has_failed(recorder))
        unlink(rotation->next.path);
    else
        sl_recorder_check(recorder, sl_output_rotate(&rotation->next, path, rotation->number - 1));
    rotation->opening_size = rotation->last_size = recorder->sink.size;
}

void sl_rotate_if_due(sl_recorder *recorder)
{
    sl_rotation_state *rotation = &recorder->rotation;
    if (!rotation->number || recorder->is_in_callback || recorder->snapshot)
        return;
    uint64_t size = recorder->sink.size;
    if (size - rotation->last_size > rotation->largest_step)
        rotation->largest_step = size - rotation->last_size;
    rotation->last_size = size;
    /* A piece that was mostly its opening would have the program do little but rotate. */
    bool is_big = size >= rotation->size_limit && size >= 2 * rotation->opening_size;
    bool is_old =
        rotation->rotate_seconds &&
        (sl_os_monotonic_ns() - rotation->start_ns) / SL_SECOND_NS >= rotation->rotate_seconds;
    if (!is_big && !is_old)
        return;
    rotate(recorder);
    /* One snapshot must not hold room for ever. */
    rotation->largest_step /= 2;
}
