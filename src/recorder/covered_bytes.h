/* The part of an object's size that the sample of malloc's blocks covers too: its large buffers.
 *
 * An entry has little room, so it keeps the small rest: `uncovered` is 1 plus that in words, or 0
 * if nothing is covered. Calls need the recorder's lock. */
#ifndef SL_RECORDER_COVERED_BYTES_H
#define SL_RECORDER_COVERED_BYTES_H

#include "recorder/state.h"

enum {
    SL_UNCOVERED_UNIT = 8,
    SL_UNCOVERED_MASK = (1 << 9) - 1,
};

static inline uint64_t sl_covered_bytes(const sl_tracked *entry)
{
    return SL_UNLIKELY(entry->uncovered)
               ? entry->bytes - (uint64_t)(entry->uncovered - 1) * SL_UNCOVERED_UNIT
               : 0;
}

/* Sets an entry's size, and as nearly as it can the part of that which is covered. */
static inline void sl_tracked_set_size(sl_tracked *entry, uint64_t bytes, uint64_t covered)
{
    entry->bytes = bytes & SL_BYTES_MASK;
    uint64_t words = (entry->bytes - sl_lesser_of(covered, entry->bytes)) / SL_UNCOVERED_UNIT;
    entry->uncovered =
        (covered ? sl_lesser_of(words + 1, SL_UNCOVERED_MASK) : 0) & SL_UNCOVERED_MASK;
}

/* Returns an entry as it is with a new size. */
static inline sl_tracked sl_tracked_resized(const sl_recorder *recorder, const sl_tracked *entry,
                                            uint64_t bytes)
{
    const sl_native_blocks *native = &recorder->native;
    uint64_t covered = 0;
    if (SL_UNLIKELY(native->measure_cover && bytes >= native->least_covered_bytes))
        covered = entry->is_buffer ? bytes : native->measure_cover(entry->object, bytes);
    sl_tracked resized = *entry;
    sl_tracked_set_size(&resized, bytes, covered);
    return resized;
}

#endif
