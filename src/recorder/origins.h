/* Names and origins. An origin's id is also the place of its counter, and is used again once its
 * class or thread is gone and its last object has died. Calls need the recorder's lock. */
#ifndef SL_RECORDER_ORIGINS_H
#define SL_RECORDER_ORIGINS_H

#include "recorder/state.h"

sl_origins sl_origins_new(void);
void sl_origins_free(sl_origins *origins);

/* Writes all origins again, for a new piece. */
void sl_origins_repeat(sl_recorder *recorder);

/* Now and then, frees the origins that are retired and have no live object. Lanes must be drained
 * since the last name was retired. */
void sl_origins_purge(sl_origins *origins);

#endif
