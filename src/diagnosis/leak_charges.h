/* The charges of a recording's leaks, and the history of a finding that is made of some. */
#ifndef SL_DIAGNOSIS_LEAK_CHARGES_H
#define SL_DIAGNOSIS_LEAK_CHARGES_H

#include "diagnosis/blame.h"

/* Returns those that pass the filter: of native leaks, or else of all others. There are none where
 * leaks are not judged. The caller frees the vector. */
sl_vector sl_leak_charges(const sl_examination *exam, bool are_native);

/* The least leak that deserves attention. */
double sl_notable_leak_bytes(const sl_examination *exam);

/* Sets a finding's time, pace and chart, and how sure it is. */
void sl_add_leak_history(const sl_examination *exam, sl_finding *finding, const sl_vector *charges);

static inline bool sl_judges_leaks(const sl_examination *exam)
{
    return !exam->leaks->is_too_short && !exam->profile->filter.has_range &&
           !exam->process->is_replaced;
}

#endif
