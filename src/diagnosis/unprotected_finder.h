/* Finds the objects without write barriers that make Ruby's collections long or major. */
#ifndef SL_DIAGNOSIS_UNPROTECTED_FINDER_H
#define SL_DIAGNOSIS_UNPROTECTED_FINDER_H

#include "diagnosis/finding.h"

void sl_find_unprotected(const sl_examination *exam);

#endif
