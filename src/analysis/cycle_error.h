/* The error that comes of watching only some GC cycles.
 *
 * Objects of one cycle come and go together, so a burst is one draw and not thousands. Estimates
 * are scaled to the true total, so what counts is how much a row's share differs from cycle to
 * cycle. */
#ifndef SL_ANALYSIS_CYCLE_ERROR_H
#define SL_ANALYSIS_CYCLE_ERROR_H

#include "analysis/ranking.h"

/* Adds to the variances of the open rows. `rows` has each origin's row id, or 0 if it has none. */
void sl_cycle_error_add(sl_ranking *ranking, const sl_recording *recording, const sl_census *census,
                        const uint32_t *rows);

/* Whether that covers the measure, so that only the sampling within a cycle is left. */
bool sl_cycle_error_covers(const sl_recording *recording, sl_measure measure);

#endif
