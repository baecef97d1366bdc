/* A recording, and the objects in it. This is all that the reports on allocations and liveness
 * need. slotlight.h has the rules.
 *
 * An adapter names things once (files, frames, stacks, classes, threads), joins them into an
 * origin, and counts each new object against its origin on a lane. After the runtime has marked
 * its heap, the adapter has the recorder ask which of those objects died. */
#ifndef SLOTLIGHT_RECORDER_H
#define SLOTLIGHT_RECORDER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    SL_OK = 0,
    SL_STOPPED = 1, /* the recording has ended early, or been sealed */
    SL_MISUSE = 2,  /* the call broke a rule, and did nothing */
} sl_status;

typedef struct sl_recorder sl_recorder;
typedef struct sl_lane sl_lane;

/* Ids are valid in one recorder. 0 stands for none: no file, or the empty stack. */
typedef uint32_t sl_file_id;
typedef uint32_t sl_frame_id;
typedef uint32_t sl_stack_id;
typedef uint32_t sl_name_id;
typedef uint32_t sl_origin_id;

typedef struct {
    const char *bytes;
    size_t size;
    const char *encoding; /* an iconv name, or NULL for UTF-8 */
} sl_text;

/* ---- A recording ---- */

#define SL_NO_OBJECTS UINT32_MAX /* an interval */

/* How to record. Only the first two members are needed, and one that is 0 gets its default. A
 * library of any release takes it: members that the caller's header lacks count as 0, and those
 * that the library lacks must be 0. */
typedef struct {
    size_t size; /* sizeof (sl_recorder_options), so that the struct can grow */

    /* $PID is replaced, and missing folders are made. A name without $PID is taken from an earlier
     * run, whose files move to the folder NAME.earlier, which keeps five runs. If the file belongs
     * to the same run or is being written, the name gets the pid added. After an exec, the new
     * program takes its name from the old one. */
    const char *output;
    uint64_t run;        /* the same in all processes of one run */
    const char *journal; /* a launcher's file to report the outcome to */

    uint32_t interval;        /* one object in this many is counted; by default, all */
    uint32_t max_stacks;      /* the cap on stacks, and on origins and frames */
    uint64_t heap_map_budget; /* bytes of the file */

    /* With any of these the recording is made in pieces, and has no heap map. The piece being
     * written has the file's name, and earlier ones have a number before its extension. The cap is
     * on all recordings whose names fit `output`, and the oldest of them are deleted to keep to it.
     */
    uint64_t rotate_bytes;
    uint64_t rotate_seconds;
    uint64_t max_disk_bytes;
} sl_recorder_options;

/* Opens a recorder. Returns NULL after one line on stderr if no recording can be made. */
sl_recorder *sl_recorder_open(const sl_recorder_options *options);

/* Opens a recorder as `slotlight run` and the SLOTLIGHT_* variables ask. With `--probes` alone it
 * returns NULL. */
sl_recorder *sl_recorder_open_from_environment(void);

/* Marks the recording complete and frees the recorder and its lanes, which no other thread may be
 * using. In a forked child it leaves the parent's file alone. */
sl_status sl_recorder_close(sl_recorder *recorder);

/* Marks the recording complete and frees nothing, for a process whose other threads may still be
 * counting. From then on it does nothing, as after a failure. */
sl_status sl_recorder_seal(sl_recorder *recorder);

/* Ends the recording early, as a failure does. `reason` goes to stderr and into the file. */
sl_status sl_recorder_fail(sl_recorder *recorder, const char *reason);

/* Whether the recorder records nothing more, for any reason. The adapter can then unhook. */
bool sl_recorder_has_failed(const sl_recorder *recorder);

/* The file's name, valid until the recorder is closed. */
const char *sl_recorder_path(const sl_recorder *recorder);

/* Describes the process. Reports know the keys "runtime", "program", "stacks", "title" (a
 * short name), and "forked from" (the pid of a worker's parent). */
sl_status sl_recorder_describe(sl_recorder *recorder, const char *key, sl_text value);

/* Gives every report a warning. A later one with the same topic replaces it, and "" removes it. */
sl_status sl_recorder_warn(sl_recorder *recorder, const char *topic, const char *text);

/* ---- Code ---- */

/* These values are stored in recordings. */
typedef enum {
    SL_CODE_APP = 0,
    SL_CODE_PACKAGE = 1,
    SL_CODE_STDLIB = 2,
    SL_CODE_BUILTIN = 3, /* the runtime's own, charged to its caller */
} sl_code_kind;

typedef struct {
    sl_text path;
    sl_code_kind kind;
    sl_text package;  /* the gem or library, if any */
    size_t root_size; /* how many leading bytes of the path a short form can drop */
} sl_file_info;

sl_file_id sl_file_intern(sl_recorder *recorder, const sl_file_info *file);

#define SL_NO_LINE INT32_MIN /* for compiled code without symbols */

/* A method's name is `owner` and `method` joined, such as "Audit." and "record". They come apart
 * because their encodings can differ. A frame with no file is built in. */
sl_frame_id sl_frame_intern(sl_recorder *recorder, sl_text owner, sl_text method, sl_file_id file,
                            int32_t line);

/* The stack in which `callers` has called `frame`. Past the cap, new stacks all get one id. */
sl_stack_id sl_stack_push(sl_recorder *recorder, sl_stack_id callers, sl_frame_id frame);

/* ---- Names of classes, threads and allocation paths ---- */

sl_name_id sl_name_create(sl_recorder *recorder, sl_text text);

/* Changes a name's text. Reports use the last one, also for objects that were counted before the
 * change. */
sl_status sl_name_change(sl_recorder *recorder, sl_name_id name, sl_text text);

/* Promises that no origin with this name will be counted again, so that its memory can go. */
sl_status sl_name_retire(sl_recorder *recorder, sl_name_id name);

/* Returns `stack` with a label that says what the program was working on, such as a request's
 * route. Put it on a whole stack, and never retire its name. */
sl_stack_id sl_stack_with_label(sl_recorder *recorder, sl_stack_id stack, sl_name_id label);

/* ---- Allocations ---- */

typedef struct {
    sl_stack_id stack;
    sl_name_id class_name;
    sl_name_id thread;
    sl_name_id path;
} sl_origin;

/* Opens a lane, which lasts as long as the recorder. Returns NULL once the recorder has failed. */
sl_lane *sl_lane_open(sl_recorder *recorder);

/* Returns the id of an origin. Two lanes must not count on one origin at once; giving each thread a
 * name ensures that. Past the cap, new origins all get the lane's overflow id. */
sl_origin_id sl_lane_intern(sl_lane *lane, const sl_origin *origin);

/* Interns an origin for objects of which one in `odds` is counted, whatever the recording's
 * interval. That must not be 1, or reports would call the figures exact. */
sl_origin_id sl_lane_intern_at_odds(sl_lane *lane, const sl_origin *origin, uint32_t odds);

/* Counts a new object and tracks it until it dies. The count is in the file when this returns. */
sl_status sl_lane_allocate(sl_lane *lane, sl_origin_id origin, uintptr_t object, uint64_t bytes);

/* Counts and tracks a new object for which its thread had to take a new buffer to allocate in.
 * `buffer_bytes` is under 1 GiB, and 0 for none. */
sl_status sl_lane_allocate_with_buffer(sl_lane *lane, sl_origin_id origin, uintptr_t object,
                                       uint64_t bytes, uint32_t buffer_bytes);

/* Returns the object's class, or 0 to leave it as it was counted. It may create a name. */
typedef sl_name_id sl_classifier(uintptr_t object);

/* For a runtime that gives some objects their class after their birth. `doubt` marks the object
 * that the lane counted last, and `reclassify` asks about those that have met no collection. */
sl_status sl_lane_doubt_class(sl_lane *lane);
sl_status sl_lane_reclassify(sl_lane *lane, sl_classifier *classify);

/* How many allocations ahead the next one to count is: 1 when exact, else a geometric draw. A lane
 * that is NULL or counts no objects gives UINT64_MAX. */
uint64_t sl_lane_draw_gap(sl_lane *lane);
uint64_t sl_lane_draw_gap_at_odds(sl_lane *lane, uint32_t odds);

/* For an adapter that watches allocations in only some spans of the run, each chosen at random as a
 * collection ends. Their origins' odds are the span's times the interval. */
typedef struct {
    uint32_t odds; /* one such span in this many is watched */
    bool is_watched;
    uint64_t objects; /* all that the runtime allocated in it */
    uint64_t counted;
} sl_watch_span;

/* Notes the end of a span. Call it for every one, watched or not. Reports scale their estimates to
 * these totals. */
sl_status sl_recorder_note_watch(sl_recorder *recorder, const sl_watch_span *span);

/* Writes when the objects since the last checkpoint or collection were counted, so that a range of
 * time is right even where no collection ran. Call it about every 100 ms, best from a timer's
 * thread, so that a burst before a sleep is timed too. It times nothing within 50 ms of the last
 * checkpoint or collection. It also reads resident memory, so call it even if no objects are
 * counted. It writes nothing while nothing changes. */
sl_status sl_recorder_checkpoint(sl_recorder *recorder);

/* ---- Liveness and size ---- */

typedef enum {
    SL_FATE_DEAD,
    SL_FATE_YOUNG,
    SL_FATE_OLD, /* alive, and sure to stay so until the next full collection */
} sl_fate;

/* Returns an object's fate. For a dead one it may replace `*bytes` with the final size. */
typedef sl_fate sl_judge(uintptr_t object, uint64_t *bytes);

/* Returns the present size of a live object, or 0 if that can't be told now. */
typedef uint64_t sl_measurer(uintptr_t object);

/* Returns the object's present address. */
typedef uintptr_t sl_visitor(uintptr_t object);

/* These values are stored in recordings. */
enum {
    SL_COLLECT_FULL = 1,
    SL_COLLECT_CLOSING = 2,    /* run by the adapter to end the recording, not by the program */
    SL_COLLECT_CONCURRENT = 4, /* it marked while the program ran */
};

/* Records a collection, and asks the judge about each object that it can have freed. */
sl_status sl_recorder_collect(sl_recorder *recorder, unsigned flags, sl_judge *judge);

/* Returns the object's new address, or 0 if it is dead. */
typedef uintptr_t sl_tracer(uintptr_t object, uint64_t bytes);

/* Passes the tracked objects to `trace`, for a collector that freezes threads wherever they are,
 * and objects that never change size. It takes no lock and calls no malloc. Once the threads run
 * again, `sl_recorder_collect` records just the objects that were traced, and asks its judge only
 * whether the living are old. The two must not overlap. */
sl_status sl_recorder_trace(sl_recorder *recorder, bool with_old, sl_tracer *trace);

/* Sizes the objects that have met no collection and no earlier such call. An object's first size is
 * timed to its birth, and a later gain to the time since it was last sized. */
sl_status sl_recorder_measure_newborns(sl_recorder *recorder, sl_measurer *measure);

/* Sizes again, to see them grow, the objects that `sl_recorder_measure_newborns` has sized and that
 * have still met no collection: in turn for about `budget_ns`, and large ones for as long again. */
sl_status sl_recorder_remeasure_newborns(sl_recorder *recorder, sl_measurer *measure,
                                         uint64_t budget_ns);

/* Sizes all new survivors, and the others in turn for about `budget_ns`, each at most once. Large
 * ones have as long again, or 0.1 ms if that is longer and the budget is not 0. */
sl_status sl_recorder_measure_survivors(sl_recorder *recorder, sl_measurer *measure,
                                        uint64_t budget_ns);

/* Passes the tracked objects to the visitor: all, or those that a collection that is not full can
 * free. A measurer may call this, and nothing else. */
sl_status sl_recorder_visit(sl_recorder *recorder, bool with_old, sl_visitor *visit);

/* ---- Shared buffers ----
 *
 * For a runtime that shares an object's buffer by moving it to a new object, its holder. The bytes
 * stay with the origin of the first owner for as long as the holder lives. If that owner is not
 * tracked, they are charged to nobody. Not for objects that are traced. */

/* Returns the size of the holder's buffer, or 0 if it has given that back. It is also asked about
 * holders that the judge has just found dead. */
typedef uint64_t sl_buffer_measurer(uintptr_t holder);

/* Is asked about a survivor whose size has fallen by `lost_bytes`. Returns the holder that they
 * went to, or 0. */
typedef uintptr_t sl_holder_finder(uintptr_t object, uint64_t lost_bytes);

/* Enables `sl_lane_mark_holder` and `sl_lane_move_buffers`. `find` is for an adapter that misses
 * some moves, or NULL. */
sl_status sl_recorder_follow_buffers(sl_recorder *recorder, sl_buffer_measurer *measure,
                                     sl_holder_finder *find);

/* If `holder` is the object that the lane counted last, it keeps its present size for life. */
sl_status sl_lane_mark_holder(sl_lane *lane, uintptr_t holder);

typedef struct {
    uintptr_t owner;
    uintptr_t holder;
    uint64_t kept_bytes; /* the owner's size without a buffer */
} sl_buffer_move;

/* Reports moves, before either object's next collection. It searches all tracked objects, so give
 * it many at once. */
sl_status sl_lane_move_buffers(sl_lane *lane, const sl_buffer_move *moves, size_t count);

#ifdef __cplusplus
}
#endif

#endif
