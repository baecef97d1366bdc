/* What a parent and its workers weigh. Their resident sizes count a shared page once for each, so a
 * family's size is the sum of their proportional sizes, which divide it among them. */
#ifndef SL_ANALYSIS_FAMILY_H
#define SL_ANALYSIS_FAMILY_H

#include "analysis/process.h"

typedef struct {
    size_t processes;   /* that were alive at `time_ns`, or 0 if there is no family */
    double bytes;       /* at its highest */
    uint64_t time_ns;   /* on the run's clock */
    double limit_bytes; /* the container's, also with no family, or 0 */
} sl_family;

/* Fills in a process's `sharing`, up to a time on its own clock. */
void sl_family_note_process(sl_process *process, const sl_recording *recording, uint64_t to_ns);

/* Finds the family's highest point within a range, once roles are assigned. It sets a parent's
 * `sharing.share` to that of this moment, since at its own end it shares with nobody. */
sl_family sl_family_find(sl_vector *processes, sl_range range);

#endif
