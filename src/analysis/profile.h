/* The analysis of a set of recordings: their processes, and the answers to the queries that were
 * asked. Each recording becomes a cost table, which the queries read and which is then dropped. So
 * memory follows the largest recording and the distinct stacks, and not the number of files. */
#ifndef SL_ANALYSIS_PROFILE_H
#define SL_ANALYSIS_PROFILE_H

#include "analysis/family.h"
#include "analysis/gc_profile.h"
#include "analysis/heap_profile.h"
#include "analysis/nursery_profile.h"
#include "analysis/process.h"
#include "analysis/ranking.h"
#include "analysis/requests.h"

/* Sees each recording that a profile counts, with its cost table, while those are in memory. It
 * returns false, after one line on stderr, to stop the reading. */
typedef struct {
    bool (*see)(void *context, sl_aggregation *aggregation);
    void *context;
} sl_observer;

typedef struct {
    /* What is wanted. Set these before adding recordings. */
    sl_filter filter;
    unsigned measures;       /* a bit for each that the cost tables have */
    unsigned timeline_parts; /* that each process keeps */
    uint32_t periods_max;    /* that the run is divided into, or 0 for no division */
    bool wants_heap;
    bool wants_requests;
    bool wants_resident_parts;
    bool is_part_of_whole; /* somebody else joins the pieces, so one alone needs no warning */
    sl_vector rankings;    /* sl_ranking */
    sl_vector observers;   /* sl_observer */

    sl_vector expected; /* sl_identity, of each file that is to be added */
    sl_range span;      /* of the processes so far, on the run's clock */
    uint64_t level_ns;  /* with a range, the time that levels are taken at */
    uint64_t period_ns;

    sl_symbols *symbols;
    sl_vector processes;            /* sl_process */
    sl_figures totals[SL_MEASURES]; /* of all cells that pass the filter */
    sl_vector thread_times;         /* sl_figures, by thread id */
    sl_gc_profile gc;
    sl_nursery_profile nursery;
    sl_heap_profile heap;
    sl_request_profile requests;
    sl_family family;
    size_t runs;
    double longest_odds;          /* one object in this many was counted, at the worst */
    double native_interval_bytes; /* the longest between two samples of malloc */
    bool has_label;               /* that the filter asks for */
    bool has_time_mode[SL_TIME_WALL + 1];
    uint32_t hz;        /* of the last recording that has samples */
    sl_vector warnings; /* char *, set by `sl_profile_warn` */
} sl_profile;

/* The filter may be NULL. What it points to must outlive the profile. */
sl_profile sl_profile_new(const sl_filter *filter);
void sl_profile_free(sl_profile *profile);

/* Asks a query before recordings are added. Returns the index of its ranking. */
size_t sl_profile_ask(sl_profile *profile, sl_query query);

/* Adds a recording, unless it is there already or the filter leaves its process out. Returns false
 * if an observer does. */
bool sl_profile_add(sl_profile *profile, const sl_recording *recording, const char *file);

/* Adds files, with the pieces of each recording joined. Returns false, after one line on stderr, if
 * one can't be read or the filter leaves no process. With `is_lenient` it goes on to the others. */
bool sl_profile_read(sl_profile *profile, char *const *paths, size_t count, bool is_lenient);

/* Sorts the rankings, once all recordings have been added. */
void sl_profile_finish(sl_profile *profile);

/* Whether any of its processes was recorded with the options that a measure needs. */
bool sl_profile_has(const sl_profile *profile, const sl_measure *measure);

/* Whether any of its processes counted only a sample of its objects. */
bool sl_profile_samples_objects(const sl_profile *profile);

/* Whether any of its processes counted objects while its time was sampled, which costs some. */
bool sl_profile_times_objects(const sl_profile *profile);

/* Whether a measure's figures come with their errors. */
bool sl_profile_has_errors(const sl_profile *profile, const sl_measure *measure);

/* Whether a measure's figures are estimates, as all times from samples are. */
bool sl_profile_is_estimated(const sl_profile *profile, const sl_measure *measure);

/* Whether a process's costs count for a measure: nothing is alive in one that has gone. */
bool sl_profile_counts(const sl_profile *profile, const sl_process *process,
                       const sl_measure *measure);

/* The time that the processes so far cover within the filter's range, on the run's clock. */
sl_range sl_profile_covered(const sl_profile *profile);

/* "cpu", "wall", "cpu and wall" or "off". */
const char *sl_profile_time_mode(const sl_profile *profile);

static inline bool sl_profile_has_objects(const sl_profile *profile)
{
    return sl_profile_has(profile, &sl_measures[SL_MEASURE_ALLOCATED]);
}

static inline bool sl_profile_has_time(const sl_profile *profile)
{
    return sl_profile_has(profile, &sl_measures[SL_MEASURE_TIME]);
}

static inline const sl_ranking *sl_profile_ranking(const sl_profile *profile, size_t index)
{
    return sl_vector_at(&profile->rankings, index);
}

static inline const sl_process *sl_profile_process(const sl_profile *profile, size_t index)
{
    return sl_vector_at(&profile->processes, index);
}

static inline const char *sl_profile_text(const sl_profile *profile, uint32_t text)
{
    return sl_text_at(&profile->symbols->texts, text);
}

/* The time of a thread that was sampled. */
static inline const sl_figures *sl_profile_thread_time(const sl_profile *profile, uint32_t thread)
{
    return sl_vector_at(&profile->thread_times, thread);
}

#endif
