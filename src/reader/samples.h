/* Reads the records of where the time goes. */
#ifndef SL_READER_SAMPLES_H
#define SL_READER_SAMPLES_H

#include "reader/fields.h"
#include "reader/recording.h"

void sl_samples_read_mode(sl_recording *recording, sl_fields *record);
void sl_samples_read_thread(sl_recording *recording, sl_fields *record);
void sl_samples_read_thread_end(sl_recording *recording, sl_fields *record);
void sl_samples_read_rows(sl_recording *recording, sl_fields *record);
void sl_samples_read_compilation(sl_recording *recording, sl_fields *record);

/* Ends the threads, and gives states their frames and stacks. Call it after the last record. */
void sl_samples_finish(sl_recording *recording);

#endif
