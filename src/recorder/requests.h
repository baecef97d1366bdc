/* Writes requests: each on its own at first, and past an allowance as sums, so that the file grows
 * no faster on a busy server. Calls need the recorder's lock. */
#ifndef SL_RECORDER_REQUESTS_H
#define SL_RECORDER_REQUESTS_H

#include "recorder/state.h"

sl_request_sums sl_request_sums_new(void);

/* Writes the sums if it is time. It neither allocates nor frees. */
void sl_requests_poll(sl_recorder *recorder);

/* Writes the sums now. */
void sl_requests_flush(sl_recorder *recorder);

#endif
