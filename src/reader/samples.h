/* Reads the records of where the time goes. */
#ifndef SL_READER_SAMPLES_H
#define SL_READER_SAMPLES_H

#include "reader/fields.h"
#include "reader/recording.h"

sl_time_record sl_samples_new(void);
void sl_samples_free(sl_time_record *time);

void sl_samples_read_mode(sl_recording *recording, sl_fields *record);
void sl_samples_read_thread(sl_recording *recording, sl_fields *record);
void sl_samples_read_thread_end(sl_recording *recording, sl_fields *record);
void sl_samples_read_rows(sl_recording *recording, sl_fields *record);
void sl_samples_read_compilation(sl_recording *recording, sl_fields *record);

/* After the last record. It adds frames and stacks. */
void sl_samples_finish(sl_recording *recording);

#endif
