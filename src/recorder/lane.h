/* A lane: one thread's queue of objects that have met no collection. The thread appends without a
 * lock, and the collector reads only what has been published, so neither waits for the other. The
 * calls here, except to advance a cursor, need the recorder's lock. */
#ifndef SL_RECORDER_LANE_H
#define SL_RECORDER_LANE_H

#include "recorder/state.h"

/* Returns the next run of published entries and moves past it, or 0 at the end. */
uint32_t sl_lane_cursor_advance(sl_lane_cursor *cursor, sl_tracked **entries);

/* Returns the next run of entries before `limit` and moves past it, or 0 there. */
uint32_t sl_lane_cursor_advance_to(sl_lane_cursor *cursor, const sl_lane_cursor *limit,
                                   sl_tracked **entries);

/* Takes the next run of entries off the lane, or returns 0 at its end. They are gone after the next
 * call. Where objects are traced, it stops at the first that was not. */
uint32_t sl_lane_drain(sl_lane *lane, sl_tracked **entries);

/* Appends an entry and counts nothing. Only for the lane's own thread. */
void sl_lane_append(sl_lane *lane, const sl_tracked *entry);

/* Frees the chunks of a recorder's first lane, and moves it to the closed ones. */
void sl_lane_close(sl_lane *lane);

/* Tallies the births of all objects in the lanes. They stay there, since a trace may be under way.
 */
void sl_lanes_tally(sl_recorder *recorder);

#endif
