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

typedef struct {
    uint64_t number;
    double objects;
    double unwatched; /* the chance of that */
    double share;     /* what a row's share gains with each unit that it has in the cycle */
    double slope;     /* the same, for its part of what makes a cycle big */
} sl_cycle_terms;

/* All of the error that is the same for every query. viewer/errors.js works out the rest. */
typedef struct {
    double count;     /* as many cycles of one size would tell as much, or 0 if there are too few */
    double unseen;    /* the objects that scaling added */
    sl_vector cycles; /* sl_cycle_terms; the caller frees it */
} sl_cycle_model;

sl_cycle_model sl_cycle_model_new(const sl_aggregation *aggregation);

#endif
