/* How many bytes of malloc's blocks a process had at given moments, inherited ones too. */
#ifndef SL_ANALYSIS_BLOCK_LEVELS_H
#define SL_ANALYSIS_BLOCK_LEVELS_H

#include "reader/recording.h"

typedef enum {
    SL_BLOCKS_NATIVE,
    SL_BLOCKS_OF_EXTENSIONS, /* which their objects report */
    SL_BLOCKS_SMALL,         /* the runtime's others */
    SL_BLOCKS_BIG,           /* buffers of SL_BIG_BUFFER_BYTES or more */
    SL_BLOCK_GROUPS,
} sl_block_group;

typedef struct {
    double bytes;
    double count;
    double variance;
} sl_block_sum;

typedef struct {
    sl_block_sum of[SL_BLOCK_GROUPS];
} sl_block_level;

/* Returns a level for each time, which are in rising order. The caller frees the array. */
sl_block_level *sl_block_levels_at(const sl_recording *recording, const uint64_t *times,
                                   size_t count);

/* When, within a range, the blocks were highest. */
uint64_t sl_blocks_highest_ns(const sl_recording *recording, sl_range range);

#endif
