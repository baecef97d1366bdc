/* Divides the run into epochs, by checkpoints and collections, and tells in which of them an entry
 * got its bytes. An entry has the number of the epoch in which it was born, and once it has been
 * sized, of that in which it last was. Calls need the recorder's lock.
 *
 * So a first size is timed to the object's birth, whenever it is taken. Growth is timed from the
 * last sizing until the process last used the CPU. */
#ifndef SL_RECORDER_EPOCHS_H
#define SL_RECORDER_EPOCHS_H

#include "recorder/state.h"

/* Extends the open epoch to now. Call it before timing any entry. */
void sl_epochs_advance(sl_recorder *recorder);

/* Ends a pass of sizing, so that its CPU time is not taken for the program's. */
void sl_epochs_note_sizing(sl_recorder *recorder);

/* Ends the open epoch at a collection, unless it has only just begun. */
void sl_epochs_note_collection(sl_recorder *recorder);

/* Ends the open epoch at a checkpoint, which is written only if it `has_births`. */
void sl_epochs_note_checkpoint(sl_recorder *recorder, bool has_births);

/* Writes a checkpoint if this is the first birth since one that found none. */
void sl_epochs_note_birth(sl_recorder *recorder);

/* Returns the time of an epoch, or with `is_growth` from its start until the program last ran. */
sl_epoch sl_epochs_time(const sl_epochs *epochs, uint16_t number, bool is_growth);

/* Puts an entry into the open epoch. */
static inline void sl_epochs_stamp(sl_epochs *epochs, sl_tracked *entry)
{
    entry->epoch = epochs->open;
    epochs->is_open_used = true;
}

#endif
