/* Reads the records that define things, as opposed to counting them. */
#ifndef SL_READER_DEFINITIONS_H
#define SL_READER_DEFINITIONS_H

#include "reader/fields.h"
#include "reader/recording.h"

/* Adds a record to the recording, unless it finds it invalid. It ignores other tags. */
void sl_definitions_read(sl_recording *recording, sl_tag tag, sl_fields *record);

#endif
