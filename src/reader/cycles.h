/* Reads the records of the collector's timeline. */
#ifndef SL_READER_CYCLES_H
#define SL_READER_CYCLES_H

#include "reader/fields.h"
#include "reader/recording.h"

/* Each reads one kind of record, and adds nothing if that is invalid. */
void sl_cycles_read_start(sl_recording *recording, sl_fields *record);
void sl_cycles_read_trigger(sl_recording *recording, sl_fields *record);
void sl_cycles_read_phase(sl_recording *recording, sl_fields *record);
void sl_cycles_read_pauses(sl_recording *recording, sl_fields *record);

#endif
