/* The recorder's private state, and the calls between its parts.
 * Everything declared here needs the recorder's lock. */
#ifndef SL_RECORDER_STATE_H
#define SL_RECORDER_STATE_H

#include <pthread.h>

#include "base/compiler.h"
#include "base/os.h"
#include "base/string_set.h"
#include "recorder/sink.h"
#include "recorder/tracked.h"
#include "slotlight/slotlight.h"

/* ---- code.c: strings, files, frames and stacks ---- */

typedef struct {
    sl_string_set strings;
    sl_table files;
    sl_table frames;
    sl_table stacks;
    sl_frame_id overflow_frame;
    sl_stack_id overflow_stack;
} sl_code;

sl_code sl_code_new(void);
void sl_code_free(sl_code *code);
sl_stack_id sl_code_overflow_stack(sl_recorder *recorder);

/* Each of these "repeat" calls writes its records again, for a new piece. */
void sl_code_repeat(sl_recorder *recorder);

/* ---- origins.c: names and origins ---- */

typedef struct {
    sl_origin origin;
    uint32_t odds; /* or 0 for the recording's interval */
} sl_origin_key;

typedef struct {
    sl_origin_key key;
    uint64_t live;  /* tracked objects that have left their lane, and shared buffers */
    uint32_t tally; /* its place in the open tally, from 1 */
    bool is_retired;
} sl_origin_entry;

typedef struct {
    sl_table table;
    sl_table retired_names;
    uint32_t name_count;
    uint32_t added_since_purge;
} sl_origins;

sl_origins sl_origins_new(void);
void sl_origins_free(sl_origins *origins);
uint32_t sl_origins_limit(uint32_t max_stacks);
void sl_origins_repeat(sl_recorder *recorder);

/* Now and then, frees the origins that are retired and have no live object. Lanes must be drained
 * since the last name was retired. */
void sl_origins_purge(sl_origins *origins);

/* ---- tally.c: sums by origin, on their way into the file ---- */

typedef struct {
    sl_origin_id origin;
    uint64_t born_objects;
    uint64_t born_bytes;
    uint64_t dead_objects;
    uint64_t dead_bytes;
    int64_t gained_bytes;
    uint64_t buffers;
    uint64_t buffer_bytes;
} sl_tally;

sl_tally *sl_tally_open(sl_recorder *recorder, sl_origin_id origin);

/* Writes the sums and clears them. `age` is that of the dead or the resized, in collections. */
void sl_tally_flush(sl_recorder *recorder, uint32_t age);

/* Writes the births as one kind of record, and clears them without counting them as live. */
void sl_tally_flush_as(sl_recorder *recorder, sl_tag tag, uint32_t age);
void sl_tally_forget(sl_recorder *recorder);

/* ---- lane.c: objects that have met no collection ---- */

typedef struct {
    sl_chunk *chunk;
    uint32_t index;
} sl_lane_cursor;

struct sl_lane {
    /* The allocating thread's. */
    sl_chunk *tail;
    sl_recorder *recorder;
    uint64_t random;
    sl_origin_id last_origin; /* that is known to exist; 0 in a closed lane */
    bool has_doubts;

    /* Under the recorder's lock. */
    sl_lane_cursor drained;
    sl_lane_cursor measured;
    sl_lane_cursor traced; /* the end of what the last trace saw */
    sl_origin_id overflow_origin;
    sl_lane *next;
};

/* Returns the next run of published entries and moves past it, or 0 at the end. */
uint32_t sl_lane_cursor_advance(sl_lane_cursor *cursor, sl_tracked **entries);

/* The same for the lane's undrained entries, which are gone after the next call. Where objects are
 * traced, it stops at the first that was not. */
uint32_t sl_lane_drain(sl_lane *lane, sl_tracked **entries);

/* Appends an entry and counts nothing. Only for the lane's own thread. */
void sl_lane_append(sl_lane *lane, const sl_tracked *entry);

/* For the first of a recorder's lanes: frees its chunks, and moves it to the closed ones. */
void sl_lane_close(sl_lane *lane);

/* ---- liveness.c: objects that have survived one ---- */

typedef struct {
    sl_tracked_list young;
    sl_tracked_list old;
    uint32_t collections;
    size_t next_to_measure;
    bool are_traced;
    uint64_t spell_start_ns;
    sl_buffer_measurer *measure_buffer;
    sl_holder_finder *find_holder;
} sl_survivors;

/* Has the objects in the lanes count as survivors of the last collection. */
void sl_liveness_adopt_newborns(sl_recorder *recorder);

/* Tallies the objects that are still in the lanes. They stay there, since a trace may be under way.
 */
void sl_liveness_tally_newborns(sl_recorder *recorder);

/* ---- shared_buffers.c: buffers that have left their first owner ---- */

/* For a survivor that now has `bytes`. If the rest went to a holder, it moves them from `owner` to
 * a new entry, which the caller must keep or count as dead. */
bool sl_buffers_find_lost(sl_recorder *recorder, sl_tracked *owner, uint64_t bytes,
                          sl_tracked *buffer);

/* ---- timeline.c: cycles, their phases and their pauses ---- */

enum {
    SL_PAUSES_BUFFERED = 256,
    SL_PROCESS_GAUGES = SL_OS_USAGE_COUNT + 1,
};

typedef struct {
    uint64_t start_ns;
    uint64_t duration_ns;
    uint64_t own_ns;
} sl_pause;

typedef struct {
    uint64_t cycle_count;
    sl_table last_values;
    sl_name_id process_gauges[SL_PROCESS_GAUGES];
    int64_t resident_faults; /* at the last reading of resident memory */
    uint64_t resident_ns;
    bool has_new_phase;
    size_t pause_count;
    sl_pause pauses[SL_PAUSES_BUFFERED];
} sl_timeline;

void sl_timeline_start(sl_timeline *timeline);
void sl_timeline_flush(sl_recorder *recorder);
void sl_timeline_repeat(sl_recorder *recorder);

/* ---- heap_map.c: pictures of the heap ---- */

typedef struct {
    sl_table looks;
    sl_table pages;
    uint64_t frame; /* the one being written, from 1 */
    uint64_t budget;
    uint64_t spent;
    size_t slots_held;
    uint64_t last_wanted;
    unsigned thinning; /* one collection in 2^thinning is kept */
} sl_heap_map;

sl_heap_map sl_heap_map_new(uint64_t budget);
void sl_heap_map_free(sl_heap_map *map);
size_t sl_heap_map_bytes(const sl_heap_map *map);

/* ---- survey.c: how full the pages are ---- */

typedef struct {
    sl_table sizes;
    sl_vector sparse_pages;
    uint64_t start_ns;
    uint64_t spent_ns;
} sl_survey;

sl_survey sl_survey_new(void);
void sl_survey_free(sl_survey *survey);

/* ---- record.c: encoding, into one buffer ---- */

typedef struct {
    size_t size;
    uint8_t payload[SL_PAYLOAD_MAX];
} sl_record;

void sl_record_number(sl_record *record, uint64_t value);
void sl_record_signed(sl_record *record, int64_t value);
void sl_record_bytes(sl_record *record, const char *bytes, size_t size);
void sl_record_text(sl_record *record, sl_text text);
sl_text sl_text_of(const char *string);

/* ---- snapshot.c: the graph of objects ---- */

typedef struct {
    uint32_t type_count;
    sl_type_id last_type;
    uintptr_t last_address;
    sl_record items; /* apart from the recorder's, since names are written in between */
} sl_snapshot;

/* ---- keepsakes.c and pieces.c: rotation ---- */

typedef struct {
    uint32_t number; /* from 1, or 0 if the recording is one file */
    uint64_t run;
    uint64_t rotate_bytes;
    uint64_t rotate_seconds;
    uint64_t max_disk_bytes;
    uint64_t size_limit;
    uint64_t start_ns;
    uint64_t opening_size;
    uint64_t last_size;    /* when rotation was last considered */
    uint64_t largest_step; /* of the size, from one such time to the next */
    bool has_passed_cap;
    sl_table keepsakes;
    char pattern[PATH_MAX];
    sl_output next;
} sl_pieces;

sl_table sl_keepsakes_new(void);
void sl_keepsakes_free(sl_table *keepsakes);
void sl_keepsakes_note(sl_recorder *recorder, sl_tag tag, const uint8_t *payload, size_t size);
void sl_keepsakes_retire_name(sl_recorder *recorder, sl_name_id name);
void sl_keepsakes_drop_unused_names(sl_recorder *recorder);
void sl_keepsakes_repeat(sl_recorder *recorder, sl_tag tag);

/* Before the first record, and directly after it. */
void sl_pieces_start(sl_recorder *recorder, const sl_recorder_options *options);
void sl_pieces_announce(sl_recorder *recorder);

/* Only where no record is begun, and none waits for a later one to commit it. */
void sl_pieces_rotate_if_due(sl_recorder *recorder);

/* ---- recorder.c ---- */

/* The memory of a recorder and its lanes is never given back, so that a stale handle does no harm.
 * Later recordings use it again. */
typedef struct {
    atomic_bool is_taken;
    sl_recorder *next;
    sl_lane *closed_lanes;
} sl_handle;

struct sl_recorder {
    sl_handle handle;
    atomic_bool has_failed;
    atomic_bool is_open;
    bool is_inherited; /* through fork */
    bool is_in_callback;
    bool was_misused;
    bool watches_cycles;
    pthread_mutex_t lock;
    uint32_t interval;
    uint32_t max_stacks;
    uint64_t start_ns;
    uint64_t last_activity_ns;
    uint64_t busy_ns;
    uint64_t memory_notes_ns; /* the time that they have taken */

    sl_code code;
    sl_origins origins;
    sl_lane *_Atomic lanes;
    sl_survivors survivors;
    sl_timeline timeline;
    sl_heap_map heap_map;
    sl_survey survey;
    sl_snapshot *snapshot; /* NULL unless one is being taken */
    sl_chunk_pool pool;
    sl_vector tallies;

    sl_pieces pieces;
    sl_sink sink;
    /* Not on the stack: a hook can run on a small one that is nearly full. */
    sl_record record;
};

/* Takes the lock. Returns false, without it, if the recorder is NULL, closed or has failed. */
bool sl_recorder_enter(sl_recorder *recorder);
sl_status sl_recorder_leave(sl_recorder *recorder);

/* How a public call starts. Its arguments are checked with the lock held. */
#define SL_ENTER_IF(recorder, is_valid)                                                            \
    ((recorder) && sl_recorder_enter(recorder) &&                                                  \
     ((is_valid) || (sl_recorder_refuse(recorder, __func__), false)))

/* Reports the misuse, and leaves the recorder. */
void sl_recorder_refuse(sl_recorder *recorder, const char *function);

/* What a call returns that could not enter. */
sl_status sl_recorder_refusal(const sl_recorder *recorder);

/* Writes `recorder->record` and empties it. */
void sl_recorder_emit(sl_recorder *recorder, sl_tag tag);

/* Writes a whole record of plain numbers. */
void sl_recorder_emit_numbers(sl_recorder *recorder, sl_tag tag, const uint64_t *numbers,
                              size_t count);

/* Advances the busy clock: wall time without the stretches in which little was allocated. */
void sl_recorder_note_activity(sl_recorder *recorder);

/* Adds the wall and busy time since the start to the record. */
void sl_recorder_stamp(sl_recorder *recorder);

/* Makes the record the last one. `how` is an SL_END_*. */
void sl_recorder_encode_end(sl_recorder *recorder, unsigned how);

/* Whether work that may be left out, and has taken this long so far, should run once more. */
bool sl_recorder_can_afford(const sl_recorder *recorder, uint64_t spent_ns);

const char *sl_recorder_explain(int error);

/* Fails the recorder if `error` is not 0. Returns whether it is 0. */
bool sl_recorder_check(sl_recorder *recorder, int error);

static inline bool sl_text_is_valid(sl_text text)
{
    return text.bytes || text.size == 0;
}

/* These two accept 0. */
static inline bool sl_knows_name(const sl_recorder *recorder, sl_name_id name)
{
    return name <= recorder->origins.name_count;
}

static inline bool sl_knows_stack(const sl_recorder *recorder, sl_stack_id stack)
{
    return stack <= recorder->code.stacks.count;
}

static inline uint64_t sl_recorder_since_start(const sl_recorder *recorder, uint64_t time_ns)
{
    return time_ns > recorder->start_ns ? time_ns - recorder->start_ns : 0;
}

static inline sl_origin_entry *sl_origin_at(const sl_recorder *recorder, sl_origin_id origin)
{
    return (sl_origin_entry *)recorder->origins.table.entries.items + (origin - 1);
}

/* Returns NULL, and fails the recorder, when memory runs out. */
static inline sl_tally *sl_tally_of(sl_recorder *recorder, sl_origin_id origin)
{
    uint32_t place = sl_origin_at(recorder, origin)->tally;
    return place ? (sl_tally *)recorder->tallies.items + (place - 1)
                 : sl_tally_open(recorder, origin);
}

static inline sl_tally *sl_tally_birth(sl_recorder *recorder, const sl_tracked *entry)
{
    sl_tally *tally = sl_tally_of(recorder, entry->origin);
    if (tally) {
        tally->born_objects += !entry->is_buffer;
        tally->born_bytes += entry->bytes;
    }
    return tally;
}

#endif
