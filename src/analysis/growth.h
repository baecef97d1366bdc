/* The measure of growth: what the sites that leak gained in the second half of the work. */
#ifndef SL_ANALYSIS_GROWTH_H
#define SL_ANALYSIS_GROWTH_H

#include "analysis/cost.h"

/* Reads the leaks' growth. In a range, an aggregation reads the changes to what is alive instead.
 */
void sl_read_growth(const sl_cost_reader *reader);

#endif
