/* Says how close to its container's limit a process was when it was killed, and how it got there.
 */
#ifndef SL_DIAGNOSIS_ABRUPT_END_H
#define SL_DIAGNOSIS_ABRUPT_END_H

#include "diagnosis/finding.h"

typedef struct {
    bool is_known;
    uint32_t process;
    uint64_t time_ns;       /* on the run's clock */
    double limit_bytes;     /* or 0 */
    double container_bytes; /* as last seen, or 0 if it was not watched */
    double resident_bytes;
    sl_point
        before_rise; /* the last reading at its usual level, or a value of 0 if it did not rise */
} sl_abrupt_end;

/* Keeps the examined process's end if it was abrupt, it came near a limit or has `--snapshot-at`'s
 * snapshot, and no bigger process has been kept. */
void sl_abrupt_end_offer(sl_abrupt_end *end, const sl_examination *exam, bool has_snapshot);

/* Adds its lines, if it is known. */
void sl_abrupt_end_describe(const sl_abrupt_end *end, const sl_profile *profile, sl_vector *lines);

#endif
