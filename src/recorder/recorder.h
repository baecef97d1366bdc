/* What every public call shares: the lock, writing, and how failure and misuse are reported. All
 * but entering, `sl_recorder_refusal` and `sl_recorder_explain` need the recorder's lock. */
#ifndef SL_RECORDER_RECORDER_H
#define SL_RECORDER_RECORDER_H

#include "recorder/state.h"

/* Takes the lock. Returns false, without it, if the recorder is NULL, closed or has failed. */
bool sl_recorder_enter(sl_recorder *recorder);

/* Releases the lock, and returns the status of the call. */
sl_status sl_recorder_leave(sl_recorder *recorder);

/* Starts a public call: takes the lock, and checks the arguments with it held. */
#define SL_ENTER_IF(recorder, is_valid)                                                            \
    ((recorder) && sl_recorder_enter(recorder) &&                                                  \
     ((is_valid) || (sl_recorder_refuse(recorder, __func__), false)))

/* Reports the misuse, and leaves the recorder. */
void sl_recorder_refuse(sl_recorder *recorder, const char *function);

/* Returns the status of a call that could not enter. */
sl_status sl_recorder_refusal(const sl_recorder *recorder);

/* Writes `recorder->record` and empties it. */
void sl_recorder_emit(sl_recorder *recorder, sl_tag tag);

/* Writes a whole record of plain numbers. */
void sl_recorder_emit_numbers(sl_recorder *recorder, sl_tag tag, const uint64_t *numbers,
                              size_t count);

/* Advances the busy clock: wall time without the stretches in which little was allocated. */
void sl_recorder_note_activity(sl_recorder *recorder);

/* Adds the wall and busy time since the start to the record. */
void sl_recorder_stamp(sl_recorder *recorder);

/* Makes the record the last one. `how` is an SL_END_*. */
void sl_recorder_encode_end(sl_recorder *recorder, unsigned how);

/* Whether work that may be left out, and has taken this long so far, should run once more. */
bool sl_recorder_can_afford(const sl_recorder *recorder, uint64_t spent_ns);

/* Returns the text of an errno, which may be one of the sink's or the output's own. */
const char *sl_recorder_explain(int error);

/* Fails the recorder if `error` is not 0. Returns whether it is 0. */
bool sl_recorder_check(sl_recorder *recorder, int error);

#endif
