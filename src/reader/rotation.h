/* What is particular to reading one piece of a rotated recording. */
#ifndef SL_READER_ROTATION_H
#define SL_READER_ROTATION_H

#include "reader/fields.h"
#include "reader/recording.h"

void sl_rotation_read_start(sl_recording *recording, sl_fields *record);

/* Has all times count from the start of the first piece that was read. */
void sl_rotation_shift_times(sl_recording *recording);

/* A later piece has only the names that are still in use, so its ids have gaps. These give a
 * name's index in `names`. The first reads an id, and a new one only if `may_be_new`. */
sl_name_id sl_name_read(sl_recording *recording, sl_fields *record, bool may_be_new);
sl_name_id sl_name_resolve(sl_recording *recording, sl_fields *record, uint64_t id,
                           bool may_be_new);

/* Gives 0 for an id that the recording has not met. */
sl_name_id sl_name_find(const sl_recording *recording, uint64_t id);

#endif
