/* Writes the pauses and phases of the latest cycle. A gauge is written only when it changes, as the
 * change. Calls need the recorder's lock. */
#ifndef SL_RECORDER_TIMELINE_H
#define SL_RECORDER_TIMELINE_H

#include "recorder/state.h"

void sl_gc_timeline_start(sl_gc_timeline *timeline);

/* Writes the pauses that are buffered. */
void sl_gc_timeline_flush(sl_recorder *recorder);

/* Writes the gauges' present values, for a new piece. */
void sl_gc_timeline_repeat(sl_recorder *recorder);

#endif
