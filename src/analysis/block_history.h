/* How the bytes of some sampled blocks rose for good, by the work clock. */
#ifndef SL_ANALYSIS_BLOCK_HISTORY_H
#define SL_ANALYSIS_BLOCK_HISTORY_H

#include "analysis/curves.h"

/* What the blocks of a recording are timed by, and told from garbage by. */
typedef struct {
    const sl_recording *recording;
    const sl_work_clock *clock;
    uint64_t closing_ns; /* when the profiler's last collection began, or else SL_NEVER_NS */
    bool ends_with_full;
    double last_full; /* the position of the program's own last full one, or -1 */
    double settled;   /* that of the last one whose sweep has surely ended */
} sl_block_times;

sl_block_times sl_block_times_of(const sl_recording *recording, const sl_work_clock *clock);

typedef struct {
    sl_slices rises;   /* what each slice added that was never given back */
    double end;        /* a position. What came later may be garbage, and is left out. */
    uint64_t until_ns; /* the blocks that were alive then are those that it keeps */
    bool is_gone;      /* they were freed as the program ended */

    double variance; /* of the bytes that it keeps */
    double collected_bytes;
    sl_levels held; /* the blocks that lived long */

    /* A container is its site's biggest block, whether that is resized or replaced. */
    const sl_malloc_block *biggest; /* of those that it keeps, or NULL */
    sl_slices resizes;              /* the lasting rises of the biggest one's size */
    double biggest_survivor;        /* the size of the biggest that outlived a collection */
} sl_block_history;

/* `blocks` has pointers to them. Brief ones count only as sizes of a container. */
sl_block_history sl_block_history_of(const sl_block_times *times, const sl_vector *blocks);

static inline bool sl_block_history_keeps(const sl_block_history *history,
                                          const sl_malloc_block *block)
{
    return !block->is_brief && block->life.to_ns >= history->until_ns &&
           block->life.from_ns < history->until_ns;
}

/* The most that was held for long at any time up to a position. */
double sl_block_history_most_held(const sl_block_history *history, double position);

#endif
