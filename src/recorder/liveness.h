/* Follows tracked objects through collections. Survivors stay in order of birth, so the dead come
 * in runs of one age, and old ones are left alone until a full collection. Calls need the
 * recorder's lock. */
#ifndef SL_RECORDER_LIVENESS_H
#define SL_RECORDER_LIVENESS_H

#include "recorder/state.h"

/* Makes the objects in the lanes count as survivors of the last collection. */
void sl_liveness_adopt_newborns(sl_recorder *recorder);

#endif
