/* Values for the GC's settings, where fewer collections would save much time. */
#ifndef SL_DIAGNOSIS_GC_ADVICE_H
#define SL_DIAGNOSIS_GC_ADVICE_H

#include "diagnosis/finding.h"

/* Adds the advice to the finding about what triggers collections, or else to one of its own. */
void sl_advise_on_gc(const sl_examination *exam);

#endif
