/* The analysis of a set of recordings: their processes, their warnings and the rankings that were
 * asked for. Files are read one at a time, so memory follows the largest and not their number. */
#ifndef SL_ANALYSIS_PROFILE_H
#define SL_ANALYSIS_PROFILE_H

#include "analysis/gc_profile.h"
#include "analysis/heap_profile.h"
#include "analysis/nursery_profile.h"
#include "analysis/ranking.h"
#include "reader/input_set.h"

typedef struct {
    char *file;
    char *runtime;
    char *program;
    char *stacks;
    uint64_t run;
    uint32_t pid;
    uint32_t parent_pid;
    uint64_t start_unix_ns;
    uint32_t interval;
    sl_time_mode time_mode;
    sl_ending ending;
    bool is_replaced;     /* by exec or by later pieces, which are in the profile too */
    uint32_t first_piece; /* 0 if it was not rotated */
    uint32_t last_piece;
    size_t cycles_by_chance; /* in which objects were watched or not by chance */
    size_t watched_by_chance;
    size_t good_size;
    uint64_t wall_ns;
    size_t collections;
    bool is_last_collection_full;
    size_t peak_collection;
    uint64_t peak_wall_ns;
    size_t growth_collections;
    bool has_survey;
    sl_vector warnings; /* char *, as the recorder wrote them */
} sl_process;

/* Sees each recording that a profile counts, while it is in memory. */
typedef struct {
    void (*see)(void *context, const sl_recording *recording, const sl_census *census);
    void *context;
} sl_onlooker;

typedef struct {
    sl_vector rankings;  /* sl_ranking */
    sl_vector processes; /* sl_process */
    sl_vector warnings;  /* char *, set by `sl_profile_finish` */
    sl_vector expected;  /* who is to be added */
    sl_gc_profile gc;
    sl_nursery_profile nursery;
    sl_time_profile time;
    bool wants_heap;
    sl_heap_profile heap;
    sl_onlooker onlooker;  /* optional */
    bool is_part_of_whole; /* somebody else joins the pieces, so one alone needs no warning */
    size_t runs;
    bool is_estimated;
} sl_profile;

sl_profile sl_profile_new(void);

/* Ask before adding recordings. Rankings are numbered from 0, in the order asked. */
void sl_profile_ask(sl_profile *profile, sl_query query);

/* Announces the recordings that will be added. Nothing is live of one whose process went on in a
 * later one, after exec or after pieces that are missing. */
void sl_profile_expect(sl_profile *profile, const sl_input_set *shelf);

/* Returns false if the recording is in it already. */
bool sl_profile_add(sl_profile *profile, const sl_recording *recording, const char *file);
void sl_profile_finish(sl_profile *profile);
void sl_profile_free(sl_profile *profile);

/* How long after the first process of its run this one began. Each run starts at 0, so that runs of
 * different days can be compared. */
uint64_t sl_profile_offset_ns(const sl_profile *profile, const sl_process *process);

/* Whether any of its processes counted objects. */
bool sl_profile_has_objects(const sl_profile *profile);

static inline const sl_ranking *sl_profile_ranking(const sl_profile *profile, size_t index)
{
    return sl_vector_at(&profile->rankings, index);
}

static inline const sl_process *sl_profile_process(const sl_profile *profile, size_t index)
{
    return sl_vector_at(&profile->processes, index);
}

#endif
