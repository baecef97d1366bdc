/* Says in words what a profile's figures leave out. Every report prints these. */
#ifndef SL_ANALYSIS_WARNINGS_H
#define SL_ANALYSIS_WARNINGS_H

#include "analysis/profile.h"

/* Fills `profile->warnings`. Processes with the same warning share one. */
void sl_warnings_gather(sl_profile *profile);

#endif
