/* The costs of the pages that a forked process has copied. */
#ifndef SL_ANALYSIS_COPY_COSTS_H
#define SL_ANALYSIS_COPY_COSTS_H

#include "analysis/cost.h"

/* As of the last look at them. A cost's path is its cause. */
void sl_read_copies(const sl_cost_reader *reader);

#endif
