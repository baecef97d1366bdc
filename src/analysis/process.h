/* What is kept of one recording once its costs have been summed. */
#ifndef SL_ANALYSIS_PROCESS_H
#define SL_ANALYSIS_PROCESS_H

#include "analysis/resident_history.h"
#include "analysis/timeline.h"

typedef enum {
    SL_ROLE_ONE_OFF,
    SL_ROLE_PARENT, /* it forked workers */
    SL_ROLE_WORKER, /* it was forked, and did not take its parent's place as a daemon does */
} sl_role;

extern const char *const sl_role_names[];

/* What a process shares with others. */
typedef struct {
    sl_vector shares;      /* sl_memory_share, up to the end of the filter's range; may be empty */
    sl_memory_share share; /* the last of those, but see family.h */
    sl_copy_totals copies;
    double copied_bytes;
    double limit_bytes; /* the container's, or 0 */
} sl_process_sharing;

typedef struct {
    char *title;      /* short, as "puma worker 1" */
    char *kind_title; /* what processes of one kind share, as "puma worker" */
    char *file;
    char *runtime;
    char *program;
    char *stacks;
    uint64_t run;
    uint32_t pid;
    uint32_t parent_pid;
    uint32_t forked_from; /* a pid, or 0 */
    sl_role role;         /* set when the profile is finished, which may add a word to the titles */
    bool is_forked;
    bool is_daemon;
    uint64_t first_unix_ns; /* the start of its first piece of all */
    uint64_t start_unix_ns;
    uint64_t offset_ns; /* from the start of its run's first process */
    uint64_t wall_ns;
    sl_ending ending;
    size_t good_size;
    uint32_t first_piece; /* 0 if it was not rotated */
    uint32_t last_piece;
    bool is_replaced; /* by exec or by later pieces, which are in the profile too */
    bool has_exited;  /* before the end of the filter's range */

    uint32_t interval;
    size_t cycles_by_chance; /* in which objects were watched or not by chance */
    size_t watched_by_chance;
    uint64_t longest_spread_ns; /* as in an aggregation */
    uint64_t longest_cut_ns;
    sl_time_mode time_mode;
    bool hides_gvl_waits;
    double native_interval_bytes; /* 0 if malloc was not sampled */

    size_t collections;
    size_t own_collections; /* without the profiler's */
    bool is_last_collection_full;
    sl_peak peak;
    double resident_bytes;      /* as last noted before the end of the filter's range */
    double most_resident_bytes; /* within that range */

    /* Where growth is wanted. `sl_leaks` explains these. */
    double work_ns;
    double loading_ns;
    double kept_bytes;
    bool is_too_short;
    bool is_short;

    bool may_miss_big_objects; /* they are sampled, and no blocks stand in for their buffers */
    bool has_survey;
    sl_process_sharing sharing;
    sl_vector warnings;        /* char *, as the recorder wrote them */
    sl_vector native_warnings; /* char *, for what shows native memory */
    sl_timeline timeline;
    sl_resident_history resident; /* where its parts are wanted */
} sl_process;

/* Fills in what the recording alone says. */
sl_process sl_process_describe(const sl_recording *recording, const char *file);
void sl_process_free(sl_process *process);

/* Whether it was recorded with the options that a measure needs. */
bool sl_process_has(const sl_process *process, const sl_measure *measure);

/* The program that ran, or else its runtime. */
const char *sl_process_program(const sl_process *process);

/* When it ended on the run's clock, or was last heard of. */
static inline uint64_t sl_process_end_ns(const sl_process *process)
{
    return process->offset_ns + sl_lesser_of(process->wall_ns, UINT64_MAX - process->offset_ns);
}

#endif
