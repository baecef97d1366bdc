/* Tells a leak from its look-alikes, by when a site's survivors were made.
 *
 * A leak's survivors come from most parts of the work since it began, the late ones too, and do not
 * take the place of older ones. A table's come from a few steps. Those of a cache, a queue or work
 * in hand come from the latest parts alone. What came of loading is left out. */
#ifndef SL_ANALYSIS_LEAKS_H
#define SL_ANALYSIS_LEAKS_H

#include "analysis/survivors.h"

/* All but the first are found in the sampled blocks. */
typedef enum {
    SL_LEAK_OF_OBJECTS,
    SL_LEAK_OF_BUFFERS, /* the runtime's own blocks, of objects that show no such leak themselves */
    SL_LEAK_WRAPPED,    /* a library's blocks, which leaked objects hold and do not report */
    SL_LEAK_NATIVE,
    SL_LEAK_IN_RUNTIME, /* native too: the runtime's own blocks, which no objects can account for */
} sl_leak_kind;

typedef struct {
    sl_amount amount;  /* all that has leaked */
    sl_amount live;    /* what its origins have alive, which may be more */
    sl_slices bytes;   /* the amount's, by when they were made */
    sl_census census;  /* at which it was counted */
    double onset;      /* a position */
    bool is_container; /* its objects are few, and grow */
    bool is_confirmed; /* a full collection has shown that it is no garbage */

    sl_leak_kind kind;
    bool is_lost;         /* nothing points to its blocks */
    bool is_of_any_label; /* a container that several routes or jobs grow */
} sl_leak;

typedef struct {
    const sl_malloc_block *block;
    sl_origin at; /* without C frames, and with the class that holds it */
    size_t leak;  /* an index into `of_blocks` */
} sl_leaked_block;

typedef struct {
    sl_work_clock clock;
    sl_survivors_by_site survivors;
    sl_leak *by_site;  /* with no bytes where there is none */
    sl_growth *growth; /* by origin */

    sl_vector of_blocks;    /* sl_leak; one that the objects account for has no bytes */
    sl_vector blocks;       /* sl_leaked_block */
    sl_vector block_growth; /* sl_cost: what those gained in the second half of the work */

    sl_slices resident_rises;
    bool has_pile;          /* of objects */
    double room_of_objects; /* a smaller container may hold objects that are no leak */

    bool is_too_short; /* for what has the shape of a leak to be one */
    bool is_short;     /* for the lack of a leak to mean much */
    bool is_unseen;    /* most of the work came after the last collection */

    /* The biggest site that piles up and could not be judged: because the process then rested, as
     * one does that has loaded data, or else for want of a full collection. */
    bool has_rested;
    size_t doubtful_origin;
    double doubtful_bytes;
} sl_leaks;

/* `stack_ids` maps the recording's stacks to those of the table. The result owns the clock. */
sl_leaks sl_leaks_find(const sl_recording *recording, const sl_stack_table *stacks,
                       const uint32_t *stack_ids, sl_work_clock clock);
void sl_leaks_free(sl_leaks *leaks);

double sl_leaked_bytes(const sl_leaks *leaks);

/* The leak that an origin is part of, or NULL. */
const sl_leak *sl_leak_of(const sl_leaks *leaks, size_t origin);

/* A block's part in a share of its leak. It counts no objects. */
sl_cost sl_leaked_block_cost(const sl_leaks *leaks, const sl_leaked_block *leaked, double share);

static inline bool sl_leak_is_native(const sl_leak *leak)
{
    return leak->kind == SL_LEAK_NATIVE || leak->kind == SL_LEAK_IN_RUNTIME;
}

#endif
