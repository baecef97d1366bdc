/* Objects' large buffers, as the sample of malloc's blocks has them.
 *
 * A sample of objects misses a few big ones, and one of bytes does not. So where objects are
 * sampled, their measures leave out the bytes that blocks cover, and add those blocks. */
#ifndef SL_ANALYSIS_LARGE_BUFFERS_H
#define SL_ANALYSIS_LARGE_BUFFERS_H

#include "analysis/cost.h"

/* Whether the measures of objects take large buffers from blocks. */
static inline bool sl_takes_buffers_from_blocks(const sl_recording *recording)
{
    return recording->native.least_covered_bytes > 0 && recording->interval > 1;
}

/* Replays the objects as their measures count them, which may be without their large buffers. */
void sl_replay_objects(const sl_recording *recording, sl_event_visitor *visit, void *context);

/* Whether a block is of the bytes that `sl_recording_replay_uncovered` leaves out. */
bool sl_is_large_buffer(const sl_recording *recording, const sl_malloc_block *block);

/* The collections that left a block alive, from `first` up to but without `end`. */
typedef struct {
    const sl_malloc_block *block;
    size_t first;
    size_t end;           /* past the last one if it outlived them all */
    double stack_samples; /* those from its stack that were alive at the end */
    bool is_of_objects;   /* it is no real block, and counts objects too; see bursts.h */
} sl_buffer_life;

sl_buffer_life sl_buffer_life_of(const sl_recording *recording, const sl_malloc_block *block);

/* Returns an sl_buffer_life for each large buffer that some collection left alive, or none if the
 * measures don't take those from blocks. The caller frees the vector. */
sl_vector sl_buffer_lives(const sl_recording *recording);

/* Reads the changes that the collections `from` to `until` found in one buffer. */
void sl_read_buffer_life(const sl_cost_reader *reader, const sl_buffer_life *life, size_t from,
                         size_t until);

/* Each reads nothing unless the measures take large buffers from blocks. */
void sl_read_allocated_buffers(const sl_cost_reader *reader);
void sl_read_live_buffers(const sl_cost_reader *reader);

#endif
