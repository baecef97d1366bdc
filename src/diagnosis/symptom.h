/* The symptom: what each kind of process weighs, whether it grows, and how long its GC pauses. */
#ifndef SL_DIAGNOSIS_SYMPTOM_H
#define SL_DIAGNOSIS_SYMPTOM_H

#include "diagnosis/finding.h"

/* Of one process, within the filter's range. */
typedef struct {
    double resident_bytes; /* as its work ended, or 0 if that is not known */
    double profiler_bytes;
    double most_bytes;
    double growth_per_second; /* 0 unless it is steady */
    double last_rise;         /* in bytes, if it rose at the very end */
    double pause_ns;
    double wall_ns;
    bool has_no_trend;
} sl_symptom;

static inline void sl_symptom_drop_trend(sl_symptom *symptom)
{
    symptom->growth_per_second = symptom->last_rise = 0;
    symptom->has_no_trend = true;
}

sl_symptom sl_symptom_of(const sl_examination *exam);

/* Returns a line for each of the heaviest kinds of process, in a vector that the caller frees with
 * its strings. `symptoms` has one for each of the profile's processes. */
sl_vector sl_symptom_lines(const sl_profile *profile, const sl_symptom *symptoms);

/* Returns a line on a family's total, which the caller frees, or NULL if there is no family. */
char *sl_describe_family(const sl_family *family);

#endif
