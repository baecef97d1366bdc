/* What each counted object stands for. */
#ifndef SL_READER_WEIGHTS_H
#define SL_READER_WEIGHTS_H

#include "reader/fields.h"
#include "reader/recording.h"

void sl_weights_read_watch(sl_recording *recording, sl_fields *record);

/* Once all records have been read: sets each origin's weight, and weighs the events that are kept.
 */
void sl_weights_compute(sl_recording *recording);

sl_event sl_event_weighed(const sl_recording *recording, sl_event event);

#endif
