/* Goes on in a new file when the present one is big or old enough. The new piece begins with all
 * that its records refer to, under the same ids, so it opens alone and also joins the last one.
 * Calls need the recorder's lock. */
#ifndef SL_RECORDER_ROTATION_H
#define SL_RECORDER_ROTATION_H

#include "recorder/state.h"

/* Takes the limits from the options. Call it before the first record. */
void sl_rotation_prepare(sl_recorder *recorder, const sl_recorder_options *options);

/* Writes the first piece's own record. Call it directly after the process's. */
void sl_rotation_begin_first_piece(sl_recorder *recorder);

/* Starts the next piece if it is time. Call it only where no record is begun, and none waits for a
 * later one to commit it. */
void sl_rotate_if_due(sl_recorder *recorder);

#endif
