/* Reads the records of the heap's pages and of resident memory. */
#ifndef SL_READER_PAGE_OCCUPANCY_H
#define SL_READER_PAGE_OCCUPANCY_H

#include "reader/fields.h"
#include "reader/recording.h"

/* Neither changes anything if it spoils the record. */
void sl_surveys_read_pages(sl_recording *recording, sl_fields *record);
void sl_surveys_read_memory(sl_recording *recording, sl_fields *record);

#endif
