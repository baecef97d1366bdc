/* The error that comes of watching only some GC cycles, as light mode does.
 *
 * Objects of one cycle come and go together, so a burst is one draw and not thousands. Estimates
 * are scaled to the true total, so what counts is how much a row's share differs from cycle to
 * cycle. That does not add up by cell, and so is worked out for each ranking. */
#ifndef SL_ANALYSIS_CYCLE_ERROR_H
#define SL_ANALYSIS_CYCLE_ERROR_H

#include "analysis/aggregate.h"
#include "analysis/ranking.h"

/* Adds to the variances of a ranking's open rows. `rows` is what `sl_ranking_add` returned. */
void sl_cycle_error_add(sl_ranking *ranking, const sl_aggregation *aggregation,
                        const uint32_t *rows);

#endif
