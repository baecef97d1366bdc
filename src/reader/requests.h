/* Reads requests. */
#ifndef SL_READER_REQUESTS_H
#define SL_READER_REQUESTS_H

#include "reader/fields.h"
#include "reader/recording.h"

void sl_requests_read(sl_recording *recording, sl_fields *record);

/* Gives each a stack with its label. Call it once all records are read. */
void sl_requests_finish(sl_recording *recording);

#endif
