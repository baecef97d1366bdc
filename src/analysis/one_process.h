/* Picks one recording out of several, for what can't be summed: a snapshot, or a heap map. */
#ifndef SL_ANALYSIS_ONE_PROCESS_H
#define SL_ANALYSIS_ONE_PROCESS_H

#include "analysis/filter.h"

/* What the recording is needed for. */
typedef struct {
    const char *name;   /* such as "snapshot" */
    const char *files;  /* what may have one, such as "recording" */
    const char *advice; /* for when no recording has one */
    /* Whether a recording has one within a range of its own time. */
    bool (*is_in)(const sl_recording *recording, sl_range range);
} sl_sought;

typedef struct {
    sl_recording recording; /* with its pieces joined */
    char *path;
    uint64_t offset_ns; /* from the start of its run's first process */
} sl_one_process;

/* Opens the only recording that --pid leaves, whatever it has. Of several, it opens the only one
 * that has what is sought within the filter's range. Free the result even if that fails. */
bool sl_one_process_open(sl_one_process *chosen, char *const *paths, size_t count,
                         const sl_filter *filter, const sl_sought *sought);
void sl_one_process_free(sl_one_process *chosen);

/* The filter's range, in the time of the process's own recording. */
sl_range sl_one_process_range(const sl_one_process *process, const sl_filter *filter);

/* Fails if the filter picks objects, since what is sought is of a whole heap. */
bool sl_filter_suits_whole_heap(const sl_filter *filter, const sl_sought *sought);

#endif
