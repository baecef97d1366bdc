/* What is particular to reading one piece of a rotated recording. */
#ifndef SL_READER_ROTATION_H
#define SL_READER_ROTATION_H

#include "reader/fields.h"
#include "reader/recording.h"

void sl_rotation_read_start(sl_recording *recording, sl_fields *record);

/* Has all times count from the start of the first piece that was read. */
void sl_rotation_shift_times(sl_recording *recording);

/* Returns the index in `names` of a name's id, which must be known unless it `may_be_new`. The two
 * differ in a later piece, which has only the names that are still in use. */
sl_name_id sl_name_resolve(sl_recording *recording, sl_fields *record, uint64_t id,
                           bool may_be_new);

/* Reads a name's id, and returns its index in `names`. */
sl_name_id sl_name_read(sl_recording *recording, sl_fields *record, bool may_be_new);

/* Returns the index in `names` of a name's id, or 0 if the recording has not met it. */
sl_name_id sl_name_find(const sl_recording *recording, uint64_t id);

#endif
