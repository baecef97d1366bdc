/* The spells in which the nurseries of a set of recordings were full. */
#ifndef SL_ANALYSIS_NURSERY_PROFILE_H
#define SL_ANALYSIS_NURSERY_PROFILE_H

#include "reader/recording.h"

typedef struct {
    size_t process; /* an index into the profile's */
    uint32_t pid;
    sl_spell spell;
} sl_process_spell;

typedef struct {
    /* sl_process_spell. Once finished, they are in order and on the clock of their run. */
    sl_vector spells;
    double degraded_ns; /* summed over processes */
    bool needs_pids;    /* the profile has several processes */
} sl_nursery_profile;

void sl_nursery_profile_add(sl_nursery_profile *nursery, const sl_recording *recording,
                            size_t process);

/* `offsets_ns` says when each of the profile's processes began, on the clock of its run. */
void sl_nursery_profile_finish(sl_nursery_profile *nursery, const uint64_t *offsets_ns,
                               size_t processes);

static inline double sl_spell_ns(const sl_spell *spell)
{
    return (double)(spell->end_ns - spell->start_ns);
}

#endif
