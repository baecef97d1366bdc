/* Where the time of a set of recordings went, thread by thread and state by state. */
#ifndef SL_ANALYSIS_TIME_PROFILE_H
#define SL_ANALYSIS_TIME_PROFILE_H

#include "analysis/keys.h"

typedef struct {
    double samples; /* those of `self_ns` */
    double self_ns;
    double total_ns;                   /* with what it called, once however often it recurses */
    double state_ns[SL_THREAD_STATES]; /* the parts of the total */
} sl_time_figures;

void sl_time_figures_add(sl_time_figures *sum, const sl_time_figures *figures);
sl_time_figures sl_time_figures_of(const sl_sample *sample);

typedef struct {
    uint32_t pid;
    uint32_t name; /* a label */
    sl_thread life;
    sl_time_figures figures;
} sl_timed_thread;

typedef struct {
    uint32_t pid;
    sl_compilation work;
} sl_timed_compilation;

typedef struct {
    bool keeps_timeline;
    const char *only_thread; /* or NULL */

    bool has_mode[SL_TIME_WALL + 1];
    uint32_t hz; /* of the last recording that has samples */
    bool has_allocation_hooks;
    sl_time_figures all;
    sl_labels labels;
    sl_vector threads;  /* sl_timed_thread: those of each recording in turn */
    sl_vector timeline; /* sl_sample; its thread is an index into `threads`, its stack a label */

    sl_compilation jit;     /* the sums */
    sl_vector compilations; /* sl_timed_compilation, with the timeline */
} sl_time_profile;

sl_time_profile sl_time_profile_new(void);
void sl_time_profile_add(sl_time_profile *time, const sl_recording *recording);
void sl_time_profile_free(sl_time_profile *time);

/* "cpu", "wall", "cpu and wall" or "off". */
const char *sl_time_profile_mode(const sl_time_profile *time);

static inline bool sl_time_profile_is_empty(const sl_time_profile *time)
{
    return !time->has_mode[SL_TIME_CPU] && !time->has_mode[SL_TIME_WALL];
}

/* `only_thread` is a thread's name, or NULL for all. */
bool sl_thread_is_wanted(const sl_recording *recording, sl_name_id thread, const char *only_thread);

static inline const sl_timed_thread *sl_time_profile_thread(const sl_time_profile *time,
                                                            size_t index)
{
    return sl_vector_at(&time->threads, index);
}

static inline const char *sl_time_profile_text(const sl_time_profile *time, uint32_t label)
{
    return sl_string_set_at(&time->labels.texts, label);
}

#endif
