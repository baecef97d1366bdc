/* Says what a profile's recordings lack, once for all the processes that lack the same. */
#ifndef SL_ANALYSIS_WARNINGS_H
#define SL_ANALYSIS_WARNINGS_H

#include "analysis/profile.h"

/* Sets the profile's warnings, for an output that leads with one measure and has those in `shown`.
 */
void sl_profile_warn(sl_profile *profile, const sl_measure *lead, unsigned shown);

/* Says that a run was too short to judge, and how long to record. The caller frees it. */
char *sl_describe_short_run(const sl_profile *profile);

#endif
