/* Divides the run into periods, by checkpoints and collections, and tells in which of them an entry
 * got its bytes. An entry has the number of the period in which it was born, and once it has been
 * sized, of that in which it last was. Calls need the recorder's lock. */
#ifndef SL_RECORDER_PERIODS_H
#define SL_RECORDER_PERIODS_H

#include "recorder/state.h"

/* Extends the open period to now. Call it before timing any entry. */
void sl_periods_advance(sl_recorder *recorder);

/* Ends a pass of sizing, so that its CPU time is not taken for the program's. */
void sl_periods_note_sizing(sl_recorder *recorder);

/* Ends the open period at a collection, unless it has only just begun. */
void sl_periods_note_collection(sl_recorder *recorder);

/* Ends the open period at a checkpoint, which is written only if it `has_births`. */
void sl_periods_note_checkpoint(sl_recorder *recorder, bool has_births);

/* Writes a checkpoint if this is the first birth since one that found none. */
void sl_periods_note_birth(sl_recorder *recorder);

/* Returns the time of a period, or with `is_growth` from its start until the program last ran. */
sl_period sl_periods_time(const sl_periods *periods, uint16_t number, bool is_growth);

/* Puts an entry into the open period. */
static inline void sl_periods_stamp(sl_periods *periods, sl_tracked *entry)
{
    entry->period = periods->open;
    periods->is_open_used = true;
}

#endif
