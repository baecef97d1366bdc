/* Decides which frame of a stack is charged for what happens under it. */
#ifndef SL_ANALYSIS_ATTRIBUTION_H
#define SL_ANALYSIS_ATTRIBUTION_H

#include "reader/recording.h"

/* For each stack id, the id of the stack that ends at the charged frame; the caller frees it.
 *
 * That is the newest frame that is not built in, so `Class#new` is charged to its caller. With
 * `to_app` it is the newest frame of the user's own code, if there is one. */
sl_stack_id *sl_attribution_new(const sl_recording *recording, bool to_app);

#endif
