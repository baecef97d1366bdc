/* What a process's resident memory was made of over time.
 *
 * Breakdowns are rare. Between them the heap, the samples of malloc and the profiler's own memory
 * are known as they change, and the other parts are taken to change evenly. */
#ifndef SL_ANALYSIS_RESIDENT_HISTORY_H
#define SL_ANALYSIS_RESIDENT_HISTORY_H

#include "analysis/resident_parts.h"

typedef struct {
    char *name;
    double bytes;
    double growth_bytes;
} sl_library_memory;

typedef struct {
    sl_vector splits;    /* sl_resident_split, from the range's start to its end; may be empty */
    sl_vector libraries; /* sl_library_memory: the native part at the end, the biggest first */
    double native_variance;
    bool has_breakdowns;
} sl_resident_history;

/* The range is on the recording's clock. */
sl_resident_history sl_resident_history_of(const sl_recording *recording, sl_range range);
void sl_resident_history_free(sl_resident_history *history);

/* The history must have a split. */
static inline const sl_resident_split *sl_resident_last(const sl_resident_history *history)
{
    return sl_vector_at(&history->splits, history->splits.count - 1);
}

static inline double sl_resident_growth(const sl_resident_history *history, sl_resident_part part)
{
    const sl_resident_split *first = history->splits.items;
    return sl_resident_last(history)->parts[part] - first->parts[part];
}

#endif
