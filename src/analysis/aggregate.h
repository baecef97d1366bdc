/* Fills a cost table from one recording. This is the only place where costs are summed and where
 * the command's filters are applied to them, so no two outputs can differ. */
#ifndef SL_ANALYSIS_AGGREGATE_H
#define SL_ANALYSIS_AGGREGATE_H

#include "analysis/cost_table.h"
#include "analysis/filter.h"
#include "analysis/leaks.h"
#include "analysis/watched_cycles.h"

typedef struct {
    uint32_t process; /* an index into the profile's */
    uint32_t name;
    uint32_t number; /* among the threads that were sampled, from 1, or else 0 */
    sl_thread life;  /* that of the process, if it was not sampled */
} sl_process_thread;

/* How some objects were sampled. With that, the error of any sum of a table's rows can be found.
 * It is all 0 for sampled blocks, whose rows have their own variances. */
typedef struct {
    double weight; /* the objects that one stands for */
    double odds;   /* one in this many was counted, within the cycles that were watched */
    uint64_t cycle;
} sl_draw;

/* What the recordings of one profile have in common. Cells refer to these by id. */
typedef struct {
    sl_string_set texts;
    sl_stack_table stacks;
    sl_vector threads; /* sl_process_thread, those of each process in turn; ids count from 1 */
    uint32_t sampled_threads;
    sl_table draws; /* sl_draw */
} sl_symbols;

/* The caller frees the result with `sl_symbols_free`. */
sl_symbols *sl_symbols_new(void);
void sl_symbols_free(sl_symbols *symbols);

static inline const sl_process_thread *sl_symbols_thread(const sl_symbols *symbols, uint32_t id)
{
    return sl_vector_at(&symbols->threads, id - 1);
}

typedef struct {
    /* Set these before `sl_aggregation_begin`. */
    sl_cost_reader reader; /* its recording, peak and is_replaced */
    sl_symbols *symbols;
    const sl_filter *filter;
    uint32_t process;
    uint64_t offset_ns; /* of the recording's start on the run's clock */
    sl_cost_table table;

    const sl_leaks *leaks; /* where growth is wanted */

    sl_range range;    /* the filter's, on the recording's clock */
    uint32_t *stacks;  /* by the recording's stack id */
    uint32_t *names;   /* by its name id, as far as they were needed */
    uint32_t *threads; /* by its name id, as far as they were needed */
    uint32_t *cells;   /* by its origin, once objects have been added */
    uint32_t no_label;
    sl_watched_cycles cycles;

    /* The longest time over which some objects were spread: anywhere, and at the range's ends. */
    uint64_t longest_spread_ns;
    uint64_t longest_cut_ns;
} sl_aggregation;

void sl_aggregation_begin(sl_aggregation *aggregation);
void sl_aggregation_free(sl_aggregation *aggregation);

/* Adds one measure's costs to the table. */
void sl_aggregation_add(sl_aggregation *aggregation, const sl_measure *measure);

/* The cell that a cost is charged to. */
sl_cell sl_aggregation_cell(sl_aggregation *aggregation, const sl_measure *measure,
                            const sl_cost *cost);

/* The id of the thread that has one of the recording's names. It is added if it is new. */
uint32_t sl_aggregation_thread(sl_aggregation *aggregation, sl_name_id name);

/* How long the recording ran within the filter's range. */
static inline double sl_aggregation_wall_ns(const sl_aggregation *aggregation)
{
    uint64_t wall_ns = aggregation->reader.recording->wall_ns;
    return (double)(sl_lesser_of(aggregation->range.to_ns, wall_ns) -
                    sl_lesser_of(aggregation->range.from_ns, wall_ns));
}

/* `amount` is the part of the cost that counts within the range. */
typedef void sl_cost_visitor(void *context, const sl_cost *cost, sl_amount amount);

/* Reads those of a measure's costs that count within the range, whatever their cells. */
void sl_aggregation_read(const sl_aggregation *aggregation, const sl_measure *measure,
                         sl_cost_visitor *visit, void *context);

#endif
