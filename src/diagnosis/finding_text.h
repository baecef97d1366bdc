/* Puts a finding into words. */
#ifndef SL_DIAGNOSIS_FINDING_TEXT_H
#define SL_DIAGNOSIS_FINDING_TEXT_H

#include "diagnosis/findings.h"

/* The caller frees the sentence. */
char *sl_finding_sentence(const sl_finding *finding, const sl_profile *profile);

#endif
