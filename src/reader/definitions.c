#include "reader/definitions.h"

#include <stdlib.h>
#include <string.h>

#include "reader/cycles.h"
#include "reader/events.h"
#include "reader/loads.h"
#include "reader/native_blocks.h"
#include "reader/nursery.h"
#include "reader/page_occupancy.h"
#include "reader/requests.h"
#include "reader/rotation.h"
#include "reader/samples.h"
#include "reader/sharing.h"
#include "reader/weights.h"
#include "util/containers.h"

enum {
    /* Keys are looked up one by one, and a recorder has a handful. */
    NOTES_MAX = 256,
};

static void add(sl_vector *table, const sl_fields *record, const void *item)
{
    if (!record->is_invalid)
        sl_append(table, item);
}

static uint32_t read_id(sl_fields *record, const sl_vector *table)
{
    return sl_fields_within(record, 0, table->count - 1);
}

static const char *read_string_id(const sl_recording *recording, sl_fields *record)
{
    return *(char **)sl_vector_at(&recording->strings, read_id(record, &recording->strings));
}

static void read_process(sl_recording *recording, sl_fields *record)
{
    recording->pid = sl_fields_within(record, 0, INT32_MAX);
    recording->parent_pid = sl_fields_within(record, 0, INT32_MAX);
    recording->start_unix_ns = sl_fields_number(record);
    uint32_t interval = sl_fields_within(record, 0, UINT32_MAX);
    if (!record->is_invalid)
        recording->interval = interval;
}

static void free_note(sl_note *note)
{
    free(note->key);
    free(note->text);
}

static void read_note(sl_vector *notes, sl_fields *record)
{
    sl_note note = {.key = sl_fields_text(record)};
    note.text = sl_fields_text(record);
    sl_note *earlier = sl_note_find(notes, note.key);
    record->is_invalid |= !earlier && notes->count == NOTES_MAX;
    if (record->is_invalid) {
        free_note(&note);
    } else if (earlier) {
        free_note(earlier);
        *earlier = note;
    } else {
        add(notes, record, &note);
    }
}

static void read_string(sl_recording *recording, sl_fields *record)
{
    char *text = sl_fields_text(record);
    add(&recording->strings, record, &text);
    if (record->is_invalid)
        free(text);
}

static void read_file(sl_recording *recording, sl_fields *record)
{
    sl_source_file file = {.path = read_string_id(recording, record)};
    file.kind = sl_fields_within(record, SL_CODE_APP, SL_CODE_BUILTIN);
    file.package = read_string_id(recording, record);
    /* The root is counted in the path's own bytes, and decoding may have changed their number. */
    uint64_t root = sl_fields_number(record);
    bool ends_at_slash = root > 0 && root < strlen(file.path) && file.path[root - 1] == '/';
    file.short_path = file.path + (ends_at_slash ? root : 0);
    file.build_id = record->at < record->end ? read_string_id(recording, record) : "";
    add(&recording->files, record, &file);
}

static void read_frame(sl_recording *recording, sl_fields *record)
{
    sl_source_frame frame = {.owner = read_string_id(recording, record)};
    frame.method = read_string_id(recording, record);
    frame.file = read_id(record, &recording->files);
    int64_t line = sl_fields_signed(record);
    record->is_invalid |= line < INT32_MIN || line > INT32_MAX;
    frame.line = (int32_t)line;
    if (record->at < record->end) {
        frame.function = sl_fields_within(record, 0, UINT32_MAX);
        frame.address = sl_fields_within(record, 1, UINT32_MAX);
    }
    add(&recording->frames, record, &frame);
}

static void read_stack(sl_recording *recording, sl_fields *record)
{
    uint32_t back = read_id(record, &recording->stacks);
    sl_stack_node node = {.callers = back ? (uint32_t)recording->stacks.count - back : 0};
    node.frame = read_id(record, &recording->frames);
    node.label = sl_stack_at(recording, node.callers)->label;
    if (!node.frame && record->at < record->end) {
        node = *sl_stack_at(recording, node.callers);
        node.label = sl_name_read(recording, record, false);
    }
    add(&recording->stacks, record, &node);
}

static void read_name(sl_recording *recording, sl_fields *record)
{
    uint64_t given = sl_fields_number(record);
    char *text = sl_fields_text(record);
    record->is_invalid |= given == 0;
    sl_name_id id = sl_name_resolve(recording, record, given, true);
    if (record->is_invalid) {
        free(text);
        return;
    }
    char **name = sl_vector_at(&recording->names, id);
    free(*name);
    *name = text;
}

/* Its own id is for the rows that follow, and so for events.c. */
static void read_origin(sl_recording *recording, sl_fields *record)
{
    sl_fields_number(record);
    sl_origin origin = {.stack = read_id(record, &recording->stacks)};
    origin.class_name = sl_name_read(recording, record, false);
    origin.thread = sl_name_read(recording, record, false);
    origin.path = sl_name_read(recording, record, false);
    sl_origin_weight weight = {0};
    if (record->at < record->end)
        weight.odds = sl_fields_within(record, 0, UINT32_MAX);
    add(&recording->origins, record, &origin);
    add(&recording->weights, record, &weight);
}

static void read_times(sl_recording *recording, sl_fields *record, uint64_t *last_field)
{
    uint64_t wall_ns = sl_fields_number(record);
    sl_fields_number(record); /* the busy time */
    *last_field = sl_fields_number(record);
    if (!record->is_invalid)
        recording->wall_ns = wall_ns;
}

static void read_collection(sl_recording *recording, sl_fields *record)
{
    uint64_t flags = 0;
    read_times(recording, record, &flags);
    add(&recording->collections, record,
        &(sl_collection){recording->wall_ns, flags & SL_COLLECT_FULL, flags & SL_COLLECT_CLOSING});
}

static void read_end(sl_recording *recording, sl_fields *record)
{
    uint64_t how = 0;
    read_times(recording, record, &how);
    recording->ending = how == SL_END_COMPLETE  ? SL_ENDING_COMPLETE
                        : how == SL_END_ROTATED ? SL_ENDING_ROTATED
                                                : SL_ENDING_EARLY;
}

static void last_until(sl_recording *recording, const sl_fields *record, uint64_t wall_ns)
{
    if (!record->is_invalid)
        recording->wall_ns = sl_greater_of(recording->wall_ns, wall_ns);
}

static void read_checkpoint(sl_recording *recording, sl_fields *record)
{
    last_until(recording, record, sl_fields_number(record));
}

static void read_epoch(sl_recording *recording, sl_fields *record)
{
    last_until(recording, record, sl_event_epoch(record).to_ns);
}

/* The first piece of all has none, and each of the others one. */
static void read_resumption(sl_recording *recording, sl_fields *record)
{
    (void)record;
    sl_piece *piece = &recording->piece;
    piece->last_number += piece->has_resumed || piece->number == 1;
    piece->has_resumed = true;
}

static void read_property(sl_recording *recording, sl_fields *record)
{
    read_note(&recording->properties, record);
}

static void read_warning(sl_recording *recording, sl_fields *record)
{
    read_note(&recording->warnings, record);
}

void sl_definitions_read(sl_recording *recording, sl_tag tag, sl_fields *record)
{
    static void (*const readers[])(sl_recording *, sl_fields *) = {
        [SL_TAG_PROCESS] = read_process,
        [SL_TAG_PROPERTY] = read_property,
        [SL_TAG_WARNING] = read_warning,
        [SL_TAG_STRING] = read_string,
        [SL_TAG_FILE] = read_file,
        [SL_TAG_FRAME] = read_frame,
        [SL_TAG_STACK] = read_stack,
        [SL_TAG_NAME] = read_name,
        [SL_TAG_ORIGIN] = read_origin,
        [SL_TAG_COLLECTION] = read_collection,
        [SL_TAG_END] = read_end,
        [SL_TAG_CYCLE] = sl_cycles_read_start,
        [SL_TAG_PHASE] = sl_cycles_read_phase,
        [SL_TAG_PAUSES] = sl_cycles_read_pauses,
        [SL_TAG_SURVEY] = sl_occupancy_read_pages,
        [SL_TAG_MEMORY] = sl_occupancy_read_memory,
        [SL_TAG_SAMPLING] = sl_samples_read_mode,
        [SL_TAG_THREAD] = sl_samples_read_thread,
        [SL_TAG_THREAD_END] = sl_samples_read_thread_end,
        [SL_TAG_SAMPLES] = sl_samples_read_rows,
        [SL_TAG_COMPILATION] = sl_samples_read_compilation,
        [SL_TAG_TRIGGER] = sl_cycles_read_trigger,
        [SL_TAG_SPELL] = sl_nursery_read_spell,
        [SL_TAG_WATCH] = sl_weights_read_watch,
        [SL_TAG_PIECE] = sl_rotation_read_start,
        [SL_TAG_RESUME] = read_resumption,
        [SL_TAG_CHECKPOINT] = read_checkpoint,
        [SL_TAG_EPOCH] = read_epoch,
        [SL_TAG_RESIDENT] = sl_occupancy_read_resident,
        [SL_TAG_BREAKDOWN] = sl_occupancy_read_breakdown,
        [SL_TAG_PROPORTIONAL] = sl_sharing_read_proportional,
        [SL_TAG_COPIED] = sl_sharing_read_rows,
        [SL_TAG_SHARING] = sl_sharing_read_totals,
        [SL_TAG_NATIVE] = sl_native_blocks_read_start,
        [SL_TAG_BLOCKS] = sl_native_blocks_read_rows,
        [SL_TAG_REQUEST] = sl_requests_read,
        [SL_TAG_LOAD] = sl_loads_read,
    };
    if (tag < SL_COUNT_OF(readers) && readers[tag])
        readers[tag](recording, record);
}
