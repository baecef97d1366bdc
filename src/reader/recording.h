/* One .slot file, read and checked. All input is untrusted: whatever opens is consistent, with
 * every id in range and all text valid UTF-8. The recording owns all that it points to. parser.c
 * opens it, and replay.c replays it. */
#ifndef SL_READER_RECORDING_H
#define SL_READER_RECORDING_H

#include "base/table.h"
#include "format/format.h"
#include "slotlight/slotlight.h"

typedef enum {
    SL_ENDING_COMPLETE,
    SL_ENDING_EARLY,   /* the recorder gave up, and said why */
    SL_ENDING_RUNNING, /* still being written */
    SL_ENDING_ABRUPT,  /* killed, exit! or exec */
    SL_ENDING_CUT,
    SL_ENDING_DAMAGED,
    SL_ENDING_ROTATED, /* it goes on in the next piece */
} sl_ending;

/* A stretch of time, from its first nanosecond up to but without `to_ns`. */
typedef struct {
    uint64_t from_ns;
    uint64_t to_ns;
} sl_range;

#define SL_ALL_TIME ((sl_range){0, UINT64_MAX})

static inline bool sl_range_has(sl_range range, uint64_t time_ns)
{
    return time_ns >= range.from_ns && time_ns < range.to_ns;
}

typedef struct {
    char *key;
    char *text;
} sl_note;

typedef struct {
    const char *path;
    const char *short_path;
    const char *package;
    sl_code_kind kind;
    const char *build_id; /* of a library, in hexadecimal; or else empty or NULL */
    bool lacks_names;     /* of its functions, because that build of it is not on this machine */
} sl_source_file;

typedef struct {
    const char *owner;
    const char *method;
    sl_file_id file;
    int32_t line;

    /* For C code, as its library's file has them. `address` is 0 in any other frame. */
    uint32_t function;
    uint32_t address; /* that its call returns to */

    /* For the C code in a native block's stack, whose `method` is its function. */
    const char *source; /* the file that `line` is of, or NULL */
    bool is_standard;   /* it is of C's or C++'s library, and allocates for its caller */
} sl_source_frame;

/* The `file` of such a frame is its library. */
static inline bool sl_frame_is_c(const sl_source_frame *frame)
{
    return frame->address && frame->file;
}

typedef struct {
    sl_stack_id callers; /* always a lower id */
    sl_frame_id frame;
    sl_name_id label; /* or 0 */
} sl_stack_node;

/* Times count from the start of the recording. */
typedef struct {
    uint64_t wall_ns;
    bool is_full;
    bool is_closing; /* the profiler's own */
} sl_collection;

/* One collection in the timeline. The time of a phase that it never reached is 0. */
typedef struct {
    uint64_t phase_ns[SL_PHASE_SWEEP_END + 1];
    bool is_full;
    bool is_closing;
    bool is_concurrent;
    sl_name_id reason;
    sl_name_id full_reason;
    sl_stack_id stack;
    sl_name_id thread;
    double pause_ns;
    size_t first_pause; /* its pauses and changes run up to the next cycle's first */
    size_t first_change;
} sl_cycle;

typedef struct {
    uint64_t start_ns;
    uint64_t duration_ns;
    uint64_t own_ns;
} sl_gc_pause;

/* A gauge's first change is from 0. */
typedef struct {
    sl_name_id name;
    sl_phase phase;
    bool is_name; /* the value is now a name's id, which may be out of range */
    double change;
} sl_gauge_change;

/* The pages of one slot size. Stragglers are the survivors on sparse pages. */
typedef struct {
    uint32_t slot_size;
    double pages;
    double slots;
    double survivors;
    double empty_pages;
    double sparse_pages;
    double stragglers;
} sl_occupancy;

/* The last survey of the heap's pages. */
typedef struct {
    uint64_t wall_ns;
    uint64_t collection;  /* the runtime's number for it */
    sl_vector sizes;      /* sl_occupancy; empty if there was no survey */
    sl_vector stragglers; /* sl_event; its bytes are their part of their pages */
} sl_page_survey;

typedef enum {
    SL_MEMORY_SPLIT, /* at a collection, or the start or end: all its figures are of that moment */
    SL_MEMORY_READING, /* in between: the heap is as last reported, and malloc was not asked */
    SL_MEMORY_PEAK,    /* the same, of a high point between two readings */
} sl_memory_note_kind;

typedef struct {
    uint64_t wall_ns;
    size_t collection; /* from 1, that whose dead still had their memory, or 0 */
    double resident_bytes;
    double heap_bytes;
    double own_bytes;
    double malloc_free_bytes; /* negative if unknown */
    sl_memory_note_kind kind;
} sl_memory_note;

/* The facts about resident memory at one moment. */
typedef struct {
    uint64_t wall_ns;
    double facts[SL_FACTS];
} sl_breakdown;

typedef struct {
    sl_name_id name;
    uint64_t native_id;
    uint64_t start_ns;
    uint64_t end_ns; /* or the recording's, if it has not ended */
    bool has_ended;
} sl_thread;

typedef struct {
    uint64_t wall_ns;
    sl_stack_id stack;
    double methods;
    double duration_ns;
} sl_compilation;

/* Times count from the start. A sample's `thread` is its id in `threads`. The stack of one in the
 * GC, in the profiler or waiting for the global lock ends in a frame that says so. */
typedef struct {
    sl_time_mode mode;
    uint32_t hz;
    sl_table threads;           /* sl_thread, by name */
    sl_vector samples;          /* sl_sample, each thread's in the order of time */
    sl_vector are_unlocked;     /* bool, by sample: it ran without the global lock */
    sl_vector compilations;     /* sl_compilation */
    sl_stack_id handover_stack; /* for waits while no thread had that lock; 0 if none ever waited */
} sl_time_record;

/* One request, or several under one label. Their CPU time is 0 if it is not known. */
typedef struct {
    sl_name_id label;
    sl_name_id outer; /* or 0 */
    sl_name_id thread;
    sl_stack_id stack; /* an empty one, with the label */
    double count;
    sl_range ends; /* of the first and the last */
    double wall_ns;
    double cpu_ns;

    /* Each may be of another request. The last two are negative if they are not known. */
    uint64_t longest_end_ns;
    uint64_t longest_ns;
    double most_cpu_ns;
    double most_objects;
} sl_request_group;

typedef struct {
    sl_stack_id stack;
    sl_name_id thread;
    sl_range time;
    double own_ns;
} sl_finished_load;

typedef struct {
    sl_vector spells;  /* sl_spell */
    sl_vector pinned;  /* sl_event: those of the spell that began with the most bytes pinned */
    sl_vector buffers; /* sl_event: objects that needed a new buffer, with the buffers' bytes */
} sl_nursery;

/* One reading of how much of a process's resident memory is shared. */
typedef struct {
    uint64_t wall_ns;
    double proportional_bytes;
    double private_bytes;
    double shared_bytes;
} sl_memory_share;

/* Of the last look at the pages that a forked process inherited. All 0 if there was none. */
typedef struct {
    uint64_t wall_ns;
    uint32_t page_bytes;
    uint32_t stride; /* one page in this many was watched */
    double inherited_bytes;
    double unshared_bytes; /* that no other process has any more, and that did not change here */

    /* The slots on the pages that only the GC and new objects copied, as they were inherited. */
    double live_bytes;
    double dead_bytes;
    double free_bytes;
} sl_copy_totals;

typedef struct {
    sl_origin at; /* its path is the cause, and its stack is that of the parent's allocation */
    double bytes;
    double draw_bytes; /* that one page or object of the sample stands for */
} sl_copied_row;

typedef struct {
    sl_vector shares; /* sl_memory_share, in the order of time */
    sl_copy_totals totals;
    sl_vector copies;      /* sl_copied_row */
    sl_vector uncommitted; /* while the file is read */
} sl_sharing_record;

#define SL_NEVER_NS UINT64_MAX
#define SL_NATIVE_CLASS "(native)"

/* One sampled block of malloc's, or several brief ones of about one size. */
typedef struct {
    /* A native block's stack ends in its C frames. Any other's class is its owner's, or 0. */
    sl_origin at;
    sl_stack_id native_stack; /* the C frames alone */
    uint32_t flags;           /* SL_BLOCK_*, as recorded */
    sl_range life;            /* it ends at SL_NEVER_NS if it was not freed */
    double size;              /* of one */
    double samples;

    /* What it stands for. Each sample had the chance `samples / count`. */
    double count;
    double bytes;
    double gained_bytes; /* the same, less what realloc gave back for them */

    bool is_native;    /* or else it is the runtime's own, such as an object's buffer */
    bool is_ownerless; /* the runtime's own, and a search found that its code's are no buffers */
    bool is_lost;      /* at the end, nothing pointed to most blocks from its code */
    bool has_unseen_frees; /* blocks from its code are freed in a way that the sample misses */
    bool is_brief;         /* `life` only bounds theirs, and they were part of no new high */
    bool is_carried;       /* it was born before the first piece that was read */
} sl_malloc_block;

typedef struct {
    uint64_t id;
    size_t index; /* in `blocks` */
} sl_block_index;

typedef struct {
    double interval_bytes;      /* 0 if malloc was not sampled */
    double least_covered_bytes; /* objects say what they have in blocks of this size up; or 0 */
    sl_vector blocks;           /* sl_malloc_block, in no order */
    sl_vector inherited;        /* the same, of those from before a fork */
    sl_name_id class_name;      /* for native blocks, where they stand among objects */
    sl_table by_id;             /* sl_block_index, while the file is read */
} sl_malloc_record;

typedef enum {
    SL_EVENT_ALLOCATED,
    SL_EVENT_FREED,
    SL_EVENT_RESIZED,
    SL_EVENT_COLLECTION,
    SL_EVENT_CARRIED, /* alive from before the first piece, and so of collection 0 */
} sl_event_kind;

/* A span of the run in which objects were watched or not, by chance. */
typedef struct {
    size_t collections; /* by its end */
    uint32_t odds;
    bool is_watched;
    double objects;
    double counted;
} sl_watch;

enum {
    SL_WATCHES_TO_TRUST = 4,
};

typedef struct {
    double odds;   /* one of its objects in this many was counted */
    double weight; /* the same, scaled so that the estimates add up to the true total */
} sl_origin_weight;

/* All 0 for a recording that is one file. Times here count from the start of the first piece of
 * all. */
typedef struct {
    uint32_t number; /* of the first piece that was read, from 1 */
    uint32_t last_number;
    uint64_t start_ns;
    uint64_t cycles_before;
    sl_name_id last_name;
    sl_table names;
    bool has_resumed;
} sl_piece;

/* Counts are multiplied by their origin's weight. Doubles are exact up to 2^53, and no file can
 * overflow them. */
typedef struct {
    sl_event_kind kind;
    size_t collection; /* from 1, that whose outcome this is part of; past the last for the rest */
    size_t origin;     /* an index into `origins` */
    uint32_t age;      /* collections survived, when freed or resized */
    double objects;
    double bytes;
    double gained_bytes;    /* since the last size that was reported */
    double allocated_bytes; /* its births' or gains' bytes, less what is later lost by shrinking */
    double covered_bytes;   /* the parts of `bytes` and `gained_bytes` that sampled blocks cover */
    double covered_gain;
    sl_range
        time; /* as the file has it, with 0 for an end that is not known; see `sl_event_time` */
} sl_event;

/* shrinkage.c: where each origin's bytes fell. */
typedef struct {
    sl_vector origins;
    sl_vector dips;
} sl_shrinkage;

/* event_cache.c: the events, or none. */
typedef struct {
    sl_vector runs;
    sl_vector short_events;
} sl_event_cache;

/* In `strings`, `files`, `frames`, `stacks` and `names` an id is the index, and 0 stands for none.
 */
typedef struct {
    uint64_t run;
    uint32_t pid;
    uint32_t parent_pid;
    uint64_t start_unix_ns;
    uint32_t interval;
    bool is_weighed; /* some origin has a weight other than 1 */
    sl_ending ending;
    sl_piece piece;
    uint64_t wall_ns; /* of the end, or else of the last record that has a time */

    sl_vector properties;   /* sl_note */
    sl_vector warnings;     /* sl_note; the text of a withdrawn one is empty */
    sl_vector strings;      /* char * */
    sl_vector files;        /* sl_source_file */
    sl_vector frames;       /* sl_source_frame */
    sl_vector stacks;       /* sl_stack_node */
    sl_vector names;        /* char * */
    sl_vector origins;      /* sl_origin, one for each use of an origin id */
    sl_vector weights;      /* sl_origin_weight, one for each of those */
    sl_vector watches;      /* sl_watch */
    sl_vector collections;  /* sl_collection */
    sl_vector cycles;       /* sl_cycle */
    sl_vector pauses;       /* sl_gc_pause */
    sl_vector changes;      /* sl_gauge_change */
    sl_vector breakdowns;   /* sl_breakdown, in the order of time */
    sl_vector memory_notes; /* sl_memory_note, in the order of time */
    sl_vector requests;     /* sl_request_group */
    sl_vector loads;        /* sl_finished_load */
    sl_page_survey survey;
    sl_vector unprotected; /* sl_event: without write barriers, in the survey that had most */
    sl_nursery nursery;
    sl_time_record time;
    sl_malloc_record native;
    sl_sharing_record sharing;

    sl_vector bytes;
    size_t good_size;   /* where the last good record ends */
    sl_vector unlogged; /* sl_event, not weighed: what only the counters hold */
    sl_shrinkage shrinkage;
    sl_shrinkage uncovered_shrinkage;
    sl_event_cache events;
} sl_recording;

/* Reads and checks a file. The recording must be freed even if that fails. */
bool sl_recording_open(sl_recording *recording, const char *path);

/* Reads only which process a regular file is of, and gives a pid of 0 for any other file. */
void sl_recording_peek(sl_recording *recording, const char *path);

/* Reads only which process the first bytes of a file are of. */
void sl_recording_peek_bytes(sl_recording *recording, const void *bytes, size_t size);

/* Reads a file's bytes unchecked, and says nothing. Returns 0 or an errno. */
int sl_recording_read_file(const char *path, sl_vector *bytes, bool *is_being_written);

/* Opens bytes that are in memory, takes them over, and says nothing of a foreign file. */
void sl_recording_parse_quietly(sl_recording *recording, sl_vector bytes, bool is_being_written);

/* Returns false, after one line on stderr, if the file that was parsed is no recording. */
bool sl_recording_check_header(const sl_recording *recording, const char *path);

/* Opens the bytes of the file at `path`, which are in memory, and takes them over. */
bool sl_recording_parse(sl_recording *recording, const char *path, sl_vector bytes,
                        bool is_being_written);

/* Returns an empty recording of these bytes, which it takes over. */
sl_recording sl_recording_new(sl_vector bytes);

void sl_recording_free(sl_recording *recording);

/* Returns the note with this key, or NULL. */
sl_note *sl_note_find(const sl_vector *notes, const char *key);

/* Returns the text of a property, or `fallback` if the recording has none. */
const char *sl_recording_property(const sl_recording *recording, const char *key,
                                  const char *fallback);

typedef void sl_event_visitor(void *context, const sl_event *event);

/* Keeps the events in memory, unless there are too many, so that replays are faster. */
void sl_recording_cache_events(sl_recording *recording);

/* Visits the events in the order of the file. Births come in one event for each epoch that
 * checkpoints tell apart. */
void sl_recording_replay(const sl_recording *recording, sl_event_visitor *visit, void *context);

/* Visits the same events, without the bytes that sampled blocks cover. In an exact recording, what
 * has met no collection keeps them. */
void sl_recording_replay_uncovered(const sl_recording *recording, sl_event_visitor *visit,
                                   void *context);

static inline sl_event sl_event_uncovered(sl_event event)
{
    event.bytes -= event.covered_bytes;
    event.gained_bytes -= event.covered_gain;
    event.covered_bytes = event.covered_gain = 0;
    return event;
}

/* When a collection ran. Number 0 is the recording's start, and one past the last is its end. */
static inline uint64_t sl_collection_ns(const sl_recording *recording, size_t number)
{
    if (number == 0 || number > recording->collections.count)
        return number ? recording->wall_ns : 0;
    return ((const sl_collection *)recording->collections.items)[number - 1].wall_ns;
}

/* Returns the time within which an event's objects were allocated, or gained their bytes. */
sl_range sl_event_time(const sl_recording *recording, const sl_event *event);

/* Which process it is of, and which of that one's pieces it begins with. */
typedef struct {
    uint64_t run;
    uint64_t start_unix_ns; /* of the first piece of all */
    uint32_t pid;
    uint32_t piece;
    uint64_t parent_pid; /* as wide as this, it leaves no padding in a table's key */
} sl_identity;

static inline sl_identity sl_recording_identity(const sl_recording *recording)
{
    return (sl_identity){recording->run, recording->start_unix_ns - recording->piece.start_ns,
                         recording->pid, recording->piece.number, recording->parent_pid};
}

static inline const sl_origin_weight *sl_weight_of(const sl_recording *recording, size_t origin)
{
    return sl_vector_at(&recording->weights, origin);
}

static inline const sl_source_file *sl_file_at(const sl_recording *recording, sl_file_id file)
{
    return sl_vector_at(&recording->files, file);
}

static inline const sl_source_frame *sl_frame_at(const sl_recording *recording, sl_frame_id frame)
{
    return sl_vector_at(&recording->frames, frame);
}

static inline const sl_stack_node *sl_stack_at(const sl_recording *recording, sl_stack_id stack)
{
    return sl_vector_at(&recording->stacks, stack);
}

static inline const char *sl_name_at(const sl_recording *recording, sl_name_id name)
{
    return *(char **)sl_vector_at(&recording->names, name);
}

#endif
