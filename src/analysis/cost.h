/* A cost: one amount that a recording charges to a stack, a class and a thread, and when. */
#ifndef SL_ANALYSIS_COST_H
#define SL_ANALYSIS_COST_H

#include "reader/recording.h"

/* Every measure has two quantities, such as bytes and objects, or nanoseconds and samples. */
typedef enum {
    SL_SIZE,
    SL_COUNT,
    SL_QUANTITIES,
} sl_quantity;

typedef struct {
    double size;
    double count;
} sl_amount;

static inline void sl_amount_add(sl_amount *sum, sl_amount amount)
{
    sum->size += amount.size;
    sum->count += amount.count;
}

static inline double sl_amount_of(sl_amount amount, sl_quantity quantity)
{
    return quantity == SL_SIZE ? amount.size : amount.count;
}

/* A figure as an unsigned number, which a damaged file's can't overflow. */
static inline uint64_t sl_whole_number(double value)
{
    return value < 1 ? 0 : value < 9e18 ? (uint64_t)value : (uint64_t)9e18;
}

typedef struct {
    sl_origin at; /* in the recording's ids; what does not apply is 0 */
    sl_amount amount;

    /* When it accrued, on the recording's own clock. Both ends are the same for a moment. */
    sl_range time;
    double steps;    /* it accrued evenly, in this many whole steps; 0 is as 1 */
    bool is_carried; /* it was there before the recording began */

    /* One of the measure's parts, from 1, and what that gains. */
    uint32_t part;
    double part_value;

    /* Only for objects, whose figures may be estimates. */
    const sl_origin *origin;  /* the recording's own entry, which stands for `at` */
    double basis;             /* the objects that the estimate rests on */
    int64_t first_collection; /* that they met; 0 or less if that was before the recording */
    uint32_t age;             /* the collections since that one */
    uint32_t cycle;           /* see `sl_watched_cycles_number`; an aggregation sets it */

    /* Only for sampled blocks, pages and waits; see block_costs.h. */
    bool is_of_blocks;
    sl_amount variance; /* less than 0 for a death, which takes its birth's back */
    uint64_t born_ns;   /* 0 if that was before the recording */
} sl_cost;

/* The index of a cost's origin among the recording's. */
static inline size_t sl_origin_index(const sl_recording *recording, const sl_cost *cost)
{
    return (size_t)(cost->origin - (const sl_origin *)recording->origins.items);
}

/* The part of a cost's amount that accrued within a range. The parts of ranges that adjoin add up
 * exactly, so every output gets the same figure for a range, however it divides the time. */
sl_amount sl_cost_within(const sl_cost *cost, sl_range range);

/* The collections over which an origin's changes are growth. Both are 0 if it does not leak. */
typedef struct {
    size_t after;
    size_t until;
    bool counts_older;      /* objects from before, as of a container */
    double share_in_blocks; /* of its bytes, which are counted in sampled blocks instead */
} sl_growth;

/* The moment at which a process had the most bytes alive; see peak.h. */
typedef struct {
    size_t collection; /* that it is at or after, from 1, or 0 if there was none */
    uint64_t time_ns;
    double bytes;
    double churn_bytes; /* of those, the young garbage that is usual in this process */
    bool is_of_blocks;  /* or else it is what its collection left */
} sl_peak;

/* A measure's costs are read through one of these. */
typedef struct sl_cost_reader sl_cost_reader;
struct sl_cost_reader {
    const sl_recording *recording;
    const sl_range *range; /* that was asked for, on the recording's clock, or NULL for none */
    sl_peak peak;
    bool is_replaced;              /* its process went on in a later recording */
    const sl_growth *growth;       /* by origin */
    const sl_vector *block_growth; /* sl_cost: the growth that only sampled blocks show */
    void (*take)(const sl_cost_reader *reader, const sl_cost *cost);
    void *context;
};

#endif
