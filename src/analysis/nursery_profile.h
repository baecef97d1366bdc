/* The spells in which the nurseries of a set of recordings were full. */
#ifndef SL_ANALYSIS_NURSERY_PROFILE_H
#define SL_ANALYSIS_NURSERY_PROFILE_H

#include "analysis/aggregate.h"

typedef struct {
    uint32_t pid;
    sl_spell spell; /* on the run's clock */
} sl_process_spell;

typedef struct {
    sl_vector spells;   /* sl_process_spell, in order once finished */
    double degraded_ns; /* within the range, summed over processes */
} sl_nursery_profile;

/* Adds the spells that reach into the range. */
void sl_nursery_profile_add(sl_nursery_profile *nursery, const sl_aggregation *aggregation);
void sl_nursery_profile_finish(sl_nursery_profile *nursery);

#endif
