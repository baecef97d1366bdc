/* The recorder's private state. Each part belongs to the module that its comment names. All of it
 * needs the recorder's lock, except what is atomic or said to be a thread's own. */
#ifndef SL_RECORDER_STATE_H
#define SL_RECORDER_STATE_H

#include <pthread.h>

#include "base/compiler.h"
#include "base/memory_status.h"
#include "base/os.h"
#include "base/string_set.h"
#include "recorder/record.h"
#include "recorder/tracked.h"
#include "slotlight/slotlight.h"

/* stack_storage.c: the code that stacks are made of. */
typedef struct {
    sl_string_set strings;
    sl_table files;
    sl_table frames;
    sl_table stacks;
    sl_frame_id overflow_frame;
    sl_stack_id overflow_stack;
} sl_stack_storage;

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

/* origins.c: names and origins. */
typedef struct {
    sl_table table;
    sl_table retired_names;
    uint32_t name_count;
    uint32_t added_since_purge;
    sl_name_id overflow_name;
} sl_origins;

typedef struct {
    sl_chunk *chunk;
    uint32_t index;
} sl_lane_cursor;

/* lane.c: one thread's objects that have met no collection. */
struct sl_lane {
    /* The allocating thread's. */
    sl_chunk *tail;
    sl_recorder *recorder;
    uint64_t random;
    _Atomic sl_origin_id last_origin; /* that is known to exist; 0 forces the slow path */
    bool has_doubts;

    /* Under the recorder's lock. */
    sl_lane_cursor drained;
    sl_lane_cursor timed;
    sl_lane_cursor measured;
    sl_lane_cursor remeasured;
    sl_lane_cursor traced; /* the end of what the last trace saw */
    sl_origin_id overflow_origin;
    sl_lane *next;
};

/* liveness.c: the objects that have survived a collection. */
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

enum {
    SL_LARGE_OBJECTS_MAX = 1024,
    SL_EPOCHS_KEPT = 2048,
    SL_PAUSES_BUFFERED = 256,
    SL_PROCESS_GAUGES = SL_OS_USAGE_COUNT + 1,
};

/* Where an entry is: in a lane, or in one of the survivors' lists. */
typedef enum {
    SL_NEWBORN,
    SL_YOUNG,
    SL_OLD,
} sl_generation;

typedef struct {
    sl_tracked *entry;
    sl_generation generation;
} sl_large_object;

/* large_objects.h: the entries that are sized most often. */
typedef struct {
    size_t count;
    sl_large_object items[SL_LARGE_OBJECTS_MAX];
} sl_large_objects;

typedef struct {
    uint64_t from_ns;
    uint64_t to_ns;
} sl_epoch;

/* epochs.c: the latest epochs. Times count from the start of the recording. */
typedef struct {
    uint16_t open;
    bool is_open_used; /* an entry has its number */
    bool is_idle;      /* the program has not run since before the last checkpoint */
    bool awaits_birth;
    uint64_t last_end_ns; /* of the last checkpoint or collection */
    uint64_t last_ran_ns;
    uint64_t cpu_ns;
    sl_epoch ring[SL_EPOCHS_KEPT];
} sl_epochs;

typedef struct {
    uint64_t start_ns;
    uint64_t duration_ns;
    uint64_t own_ns;
} sl_buffered_pause;

/* timeline.c: the latest cycle. */
typedef struct {
    uint64_t cycle_count;
    sl_table last_values;
    uint32_t last_gauge; /* its id among those */
    sl_name_id process_gauges[SL_PROCESS_GAUGES];
    int64_t resident_faults; /* at the last reading of resident memory */
    uint64_t resident_ns;
    bool has_new_phase;
    size_t pause_count;
    sl_buffered_pause pauses[SL_PAUSES_BUFFERED];
} sl_gc_timeline;

/* heap_map.c: the last frame, and the budget. */
typedef struct {
    sl_table looks;
    sl_table pages;
    uint64_t frame; /* the one being written, from 1 */
    uint64_t budget;
    uint64_t spent;
    size_t slots_held;
    uint64_t last_wanted;
    unsigned thinning; /* one collection in 2^thinning is kept */
} sl_heap_map_writer;

/* page_occupancy.c: the pages that have been added so far. */
typedef struct {
    sl_table sizes;
    sl_vector sparse_pages;
    uint64_t start_ns;
    uint64_t spent_ns;
} sl_page_sums;

typedef struct {
    uint64_t wall_ns;
    uint64_t resident_bytes;
    uint64_t own_bytes;
} sl_memory_reading;

/* resident_memory.c: the latest readings. */
typedef struct {
    sl_memory_reading last;
    sl_memory_reading written;
    sl_memory_reading peak; /* since the one that was written */
    uint64_t highest_bytes; /* of all that were written */
    uint64_t high_water_bytes;
    uint64_t heap_bytes;
    uint64_t refilled_ns; /* when a whole burst of records may be written again */
    uint64_t spent_ns;    /* on asking malloc */
    sl_memory_status status;
} sl_resident_memory;

/* breakdown.c: when the last one was taken. */
typedef struct {
    uint64_t start_ns; /* of the one that is begun, or 0 */
    uint64_t last_ns;
    uint64_t spent_ns;
    uint32_t piece;
} sl_breakdown_schedule;

typedef struct {
    uint64_t wall_ns;
    uint64_t proportional_bytes;
    uint64_t private_bytes;
    uint64_t shared_bytes;
} sl_share_reading;

/* proportional_memory.c: the latest reading, and when the next is due. */
typedef struct {
    bool was_forked;
    bool is_finished;
    sl_share_reading written;
    uint64_t due_ns;
    uint64_t spent_ns;
    bool has_limit; /* of a container */
    sl_proc_file file;
    char text[2048];
} sl_proportional_memory;

/* snapshot.c: the snapshot being taken. */
typedef struct {
    uint32_t type_count;
    sl_type_id last_type;
    uintptr_t last_address;
    uint64_t evicted_size; /* of the file, when its pages were last dropped */
    sl_record items;       /* apart from the recorder's, since names are written in between */
} sl_snapshot_writer;

/* native_blocks.c: the sample of malloc's blocks. */
typedef struct {
    uint64_t interval_bytes; /* or 0 if there is none */
    uint64_t least_covered_bytes;
    sl_cover_measurer *measure_cover; /* or NULL if no bytes of objects are covered */
    sl_table live;                    /* empty unless the recording rotates */
} sl_native_blocks;

/* requests.c: those that are summed, and not yet written. */
typedef struct {
    sl_table table;
    uint64_t since_ns; /* or 0 if what the table has is written */
    uint64_t singles;
} sl_request_sums;

/* rotation.c: the piece being written. */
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
    char pattern[PATH_MAX];
    sl_output next;
} sl_rotation_state;

/* lifecycle.c: the memory of a recorder and its lanes is never given back, so that a stale handle
 * does no harm. Later recordings use it again. */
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

    sl_stack_storage storage;
    sl_origins origins;
    sl_lane *_Atomic lanes;
    sl_survivors survivors;
    sl_gc_timeline timeline;
    sl_heap_map_writer heap_map;
    sl_page_sums pages;
    sl_resident_memory resident_memory;
    sl_breakdown_schedule breakdowns;
    sl_proportional_memory proportional;
    _Atomic uint64_t forks_recent_until_ns; /* sharing.c: 0 until the process forks */
    sl_native_blocks native;
    sl_request_sums requests;
    sl_snapshot_writer *snapshot; /* NULL unless one is being taken */
    sl_chunk_pool pool;
    sl_vector tallies;
    uint32_t tally_epoch;   /* as `sl_tally_epoch_key` gives it, or 0 */
    sl_epoch written_epoch; /* the latest `epoch` record, while it applies */
    sl_epochs epochs;
    sl_large_objects large_objects;

    sl_rotation_state rotation;
    sl_table metadata;
    sl_sink sink;
    /* Not on the stack: a hook can run on a small one that is nearly full. */
    sl_record record;
};

/* Whether the id is 0 or a name that the recorder gave. */
static inline bool sl_knows_name(const sl_recorder *recorder, sl_name_id name)
{
    return name <= recorder->origins.name_count;
}

/* Whether the id is 0 or a stack that the recorder gave. */
static inline bool sl_knows_stack(const sl_recorder *recorder, sl_stack_id stack)
{
    return stack <= recorder->storage.stacks.count;
}

static inline uint64_t sl_recorder_since_start(const sl_recorder *recorder, uint64_t time_ns)
{
    return time_ns > recorder->start_ns ? time_ns - recorder->start_ns : 0;
}

/* Whether a survivor has yet to be sized. Objects that are traced never change size. */
static inline bool sl_awaits_size(const sl_survivors *survivors, const sl_tracked *entry)
{
    return !entry->is_measured && !survivors->are_traced;
}

static inline sl_origin_entry *sl_origin_at(const sl_recorder *recorder, sl_origin_id origin)
{
    return (sl_origin_entry *)recorder->origins.table.entries.items + (origin - 1);
}

#endif
