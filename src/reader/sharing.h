/* Reads what a process shares with others: its proportional size, and its copied pages. */
#ifndef SL_READER_SHARING_H
#define SL_READER_SHARING_H

#include "reader/fields.h"
#include "reader/recording.h"

void sl_sharing_read_proportional(sl_recording *recording, sl_fields *record);
void sl_sharing_read_rows(sl_recording *recording, sl_fields *record);
void sl_sharing_read_totals(sl_recording *recording, sl_fields *record);

#endif
