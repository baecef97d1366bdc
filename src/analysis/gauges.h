/* Follows the gauges of one recording through its timeline. */
#ifndef SL_ANALYSIS_GAUGES_H
#define SL_ANALYSIS_GAUGES_H

#include "base/table.h"
#include "reader/recording.h"

typedef struct {
    sl_name_id name;
    double value;
    double at_start;  /* of the latest cycle */
    const char *text; /* in place of the value, or NULL; it is the recording's */
} sl_gauge_state;

typedef struct {
    const sl_recording *recording;
    sl_table states; /* sl_gauge_state, in the order of the runtime */
    size_t next_change;
} sl_gauges;

sl_gauges sl_gauges_new(const sl_recording *recording);
void sl_gauges_free(sl_gauges *gauges);

/* Moves on to a phase of a cycle, which must be the next. Returns whether any gauge changed. */
bool sl_gauges_reach(sl_gauges *gauges, size_t cycle, sl_phase phase);

static inline const sl_gauge_state *sl_gauges_at(const sl_gauges *gauges, size_t index)
{
    return sl_vector_at(&gauges->states.entries, index);
}

#endif
