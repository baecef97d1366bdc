/* Reads the records that define things, as opposed to counting them. */
#ifndef SL_READER_DEFINITIONS_H
#define SL_READER_DEFINITIONS_H

#include "reader/fields.h"
#include "reader/recording.h"

/* Sets up the recording's tables, each with its entry for "none". */
void sl_definitions_start(sl_recording *recording);

/* Adds nothing if it spoils the record. Ignores tags that are not definitions. */
void sl_definitions_read(sl_recording *recording, sl_tag tag, sl_fields *record);

void sl_definitions_free(sl_recording *recording);

#endif
