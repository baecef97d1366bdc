/* Says which part of resident memory a growth went to, where no object or block shows it. */
#ifndef SL_DIAGNOSIS_GROWN_PART_H
#define SL_DIAGNOSIS_GROWN_PART_H

#include "reader/recording.h"

/* Returns a clause on the part that took most of `bytes` within a range of the recording's clock,
 * or NULL. */
const char *sl_describe_grown_part(const sl_recording *recording, sl_range time, double bytes);

#endif
