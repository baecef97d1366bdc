/* A process's peak: the moment at which the most bytes were alive, and what those were.
 *
 * That is a collection, unless sampled blocks show a moment that was clearly higher. Such a moment
 * has the objects that the last collection left, without their large buffers, and the large buffers
 * and native blocks that were alive then. */
#ifndef SL_ANALYSIS_PEAK_H
#define SL_ANALYSIS_PEAK_H

#include "analysis/cost.h"

/* The one part of the peak's measure: what only waited for a collection to free it. Such a cost
 * has no amount, but its bytes as the part's value, and its objects as its basis. */
enum {
    SL_PART_GARBAGE = 1,
};

sl_peak sl_peak_find(const sl_recording *recording);

/* Reads what was alive at the reader's peak. */
void sl_read_peak(const sl_cost_reader *reader);

/* What was alive at one moment, and the collections that had run by then. */
typedef struct {
    uint64_t time_ns;
    double bytes;
    size_t collections;
} sl_peak_level;

/* Returns an sl_peak_level for the start and each change, of the things that count in a peak. A
 * block leaves when a collection finds it dead. The caller frees the vector. */
sl_vector sl_peak_levels(const sl_recording *recording, const sl_peak *peak);

/* Reads what the reader's peak had gained since an earlier level. */
void sl_read_peak_since(const sl_cost_reader *reader, const sl_peak_level *start);

#endif
