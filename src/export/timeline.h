/* What each thread did when, and how memory moved, for the formats that have a time axis.
 * Times count from the start of their own process. The collections are the GC profile's. */
#ifndef SL_EXPORT_TIMELINE_H
#define SL_EXPORT_TIMELINE_H

#include "analysis/gc_profile.h"
#include "export/stack_set.h"

/* A stretch with one stack and state. It is as long as its samples weigh, and overlaps no other. */
typedef struct {
    uint32_t stack;
    sl_thread_state state;
    uint64_t start_ns;
    uint64_t end_ns;
} sl_slice;

typedef enum {
    SL_GAUGE_RESIDENT,
    SL_GAUGE_HEAP,
    SL_GAUGE_LIVE,
    SL_MEMORY_GAUGES,
} sl_memory_gauge;

extern const char *const sl_memory_gauge_names[SL_MEMORY_GAUGES];
extern const char *const sl_thread_state_names[SL_THREAD_STATES];

typedef struct {
    uint64_t time_ns;
    double bytes;
} sl_memory_point;

typedef struct {
    uint32_t id;          /* its pid, unless an earlier one has that, as after an exec */
    uint32_t main_thread; /* every process has a thread in the stack set */
    size_t first_cycle;   /* in the GC profile's timeline */
    size_t cycles_end;
    sl_vector memory[SL_MEMORY_GAUGES]; /* sl_memory_point */
} sl_process_track;

typedef struct {
    sl_vector processes; /* sl_process_track, in the order of the profile's */
    sl_vector threads;   /* for each thread of the stack set, a vector of sl_slice */
} sl_timeline;

sl_timeline sl_timeline_new(void);
void sl_timeline_free(sl_timeline *timeline);

/* `gc` has the recording already, and the importer has no later use. */
void sl_timeline_add(sl_timeline *timeline, sl_importer *importer, const sl_gc_profile *gc,
                     bool wants_samples);

/* When a cycle's last known phase or pause ended, or else when the next began. */
uint64_t sl_timeline_cycle_end(const sl_process_track *track, const sl_gc_profile *gc,
                               size_t cycle);

/* Joins the slices from `*next` on that have one state and no gap, and moves `*next` past them. */
sl_slice sl_timeline_state_run(const sl_vector *slices, size_t *next);

static inline const sl_process_track *sl_timeline_process(const sl_timeline *timeline, size_t index)
{
    return sl_vector_at(&timeline->processes, index);
}

static inline const sl_vector *sl_timeline_slices(const sl_timeline *timeline, uint32_t thread)
{
    return sl_vector_at(&timeline->threads, thread - 1);
}

#endif
