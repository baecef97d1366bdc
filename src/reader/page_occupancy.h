/* Reads the records of the heap's pages and of resident memory. */
#ifndef SL_READER_PAGE_OCCUPANCY_H
#define SL_READER_PAGE_OCCUPANCY_H

#include "reader/fields.h"
#include "reader/recording.h"

/* Each reads one kind of record, and changes nothing if that is invalid. */
void sl_occupancy_read_pages(sl_recording *recording, sl_fields *record);
void sl_occupancy_read_memory(sl_recording *recording, sl_fields *record);
void sl_occupancy_read_resident(sl_recording *recording, sl_fields *record);
void sl_occupancy_read_breakdown(sl_recording *recording, sl_fields *record);

#endif
