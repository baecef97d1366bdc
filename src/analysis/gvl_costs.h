/* Charges the time that threads waited for the GVL to the code that held it meanwhile. */
#ifndef SL_ANALYSIS_GVL_COSTS_H
#define SL_ANALYSIS_GVL_COSTS_H

#include "analysis/cost.h"

/* The costs add up to all the waiting. */
void sl_read_gvl_waits(const sl_cost_reader *reader);

/* Whether a recording of several threads' wall time has their waits for the GVL as blocked time. */
bool sl_hides_gvl_waits(const sl_recording *recording);

#endif
