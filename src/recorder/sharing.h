/* The life of a forked child's sample of inherited pages, and when it is looked at. */
#ifndef SL_RECORDER_SHARING_H
#define SL_RECORDER_SHARING_H

#include "recorder/state.h"

/* Notes that the process is about to fork. It takes no lock. */
void sl_sharing_note_fork(sl_recorder *recorder);

/* Looks at the sample if that is due, and writes what is new. It needs the recorder's lock. */
void sl_sharing_poll(sl_recorder *recorder);

/* Takes a last look unless there was one, and writes what is new. It needs the recorder's lock. */
void sl_sharing_finish(sl_recorder *recorder);

/* Writes the latest figures again, for a new piece. It needs the recorder's lock. */
void sl_sharing_repeat(sl_recorder *recorder);

/* Frees the sample, if it is this recorder's. */
void sl_sharing_free(sl_recorder *recorder);

#endif
