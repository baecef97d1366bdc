/* The spells in which the nurseries of a set of recordings were full. */
#ifndef SL_ANALYSIS_NURSERY_PROFILE_H
#define SL_ANALYSIS_NURSERY_PROFILE_H

#include "reader/recording.h"

typedef struct {
    uint32_t pid;
    sl_spell spell;
} sl_process_spell;

typedef struct {
    sl_vector spells; /* sl_process_spell */
    double degraded_ns;
} sl_nursery_profile;

void sl_nursery_profile_add(sl_nursery_profile *nursery, const sl_recording *recording);

#endif
