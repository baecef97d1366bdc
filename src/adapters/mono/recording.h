/* Starts and ends the process's recordings, one after another. Call these on one thread at a time.
 */
#ifndef SL_ADAPTERS_MONO_RECORDING_H
#define SL_ADAPTERS_MONO_RECORDING_H

#include "adapters/mono/session.h"

/* Starts recording into the session's recorder, as Mono loads the module. */
void sl_mono_recording_start(void);

/* Starts recording in a Mono that is running and has none, for `slotlight ctl`. */
void sl_mono_recording_start_late(sl_recorder *recorder);

/* Runs the closing GC and ends the recording while Mono goes on, for `slotlight ctl`. */
void sl_mono_recording_stop_early(void);

/* Frees a recording that has ended, and all that has its ids, so that another can start. Returns
 * false, and keeps it, if a thread is still inside it after some seconds. */
bool sl_mono_recording_release(void);

/* Completes the file. It may be called again, and with no recording. */
void sl_mono_recording_seal(void);

#endif
