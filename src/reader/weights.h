/* What each counted object stands for. */
#ifndef SL_READER_WEIGHTS_H
#define SL_READER_WEIGHTS_H

#include "reader/fields.h"
#include "reader/recording.h"

enum {
    /* Weights are whole 256ths, so that sums of them are exact, and what has died comes to 0. */
    SL_WEIGHT_PARTS = 256,
};

void sl_weights_read_watch(sl_recording *recording, sl_fields *record);

/* Sets each origin's weight, and weighs the selected events. Call it after the last record.
 */
void sl_weights_compute(sl_recording *recording);

/* Multiplies an event's amounts by its origin's weight. */
sl_event sl_event_weighed(const sl_recording *recording, sl_event event);

#endif
