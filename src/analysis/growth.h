/* The measure of growth: what the sites that leak gained in the second half of the work. */
#ifndef SL_ANALYSIS_GROWTH_H
#define SL_ANALYSIS_GROWTH_H

#include "analysis/cost.h"

/* Reads the leaks' growth, or with a range all the changes in it to what is alive. */
void sl_read_growth(const sl_cost_reader *reader);

#endif
