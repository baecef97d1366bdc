/* The parts of a process's resident memory, and how they follow from the facts of one breakdown.
 *
 * The kernel says how much of each kind of mapping is resident. Malloc's part of that is split by
 * what malloc and the runtime count, and by the samples. Those also count what was never touched,
 * so each is cut to fit, the surest first. */
#ifndef SL_ANALYSIS_RESIDENT_PARTS_H
#define SL_ANALYSIS_RESIDENT_PARTS_H

#include "analysis/block_levels.h"

/* In the order of a chart, from its foot. */
typedef enum {
    SL_RESIDENT_FILES,
    SL_RESIDENT_CODE,
    SL_RESIDENT_TABLES,
    SL_RESIDENT_EARLIER,
    SL_RESIDENT_JIT,
    SL_RESIDENT_STACKS,
    SL_RESIDENT_OTHER,
    SL_RESIDENT_LIVE_SLOTS,
    SL_RESIDENT_FREE_SLOTS,
    SL_RESIDENT_BUFFERS,
    SL_RESIDENT_NATIVE,
    SL_RESIDENT_MALLOC_FREE,
    SL_RESIDENT_PROFILER,
    SL_RESIDENT_UNEXPLAINED,
    SL_RESIDENT_PARTS,
} sl_resident_part;

typedef struct {
    const char *name;
    const char *meaning;
    const char *view;    /* the options of `slotlight report` that break it down, or NULL */
    const char *measure; /* that the page has for that, or NULL */
} sl_resident_part_info;

extern const sl_resident_part_info sl_resident_parts[SL_RESIDENT_PARTS];

/* What a part is, and the view that breaks it down. The caller frees the text. */
char *sl_resident_part_describe(sl_resident_part part);

/* The parts add up to `resident_bytes`. */
typedef struct {
    uint64_t wall_ns;
    double resident_bytes;
    double parts[SL_RESIDENT_PARTS];
} sl_resident_split;

/* `blocks` is NULL if malloc was not sampled. */
sl_resident_split sl_resident_split_of(const sl_breakdown *breakdown, const sl_block_level *blocks);

#endif
