#include "analysis/leak_search.h"

#include "analysis/block_growth.h"
#include "analysis/block_leaks.h"
#include "analysis/leak_overlap.h"

/* Of the work: a shorter trickle can't make a leak seem to have stopped. */
static const double notable_trickle_share = 0.1;

typedef struct {
    const sl_recording *recording;
    const sl_stack_table *stacks;
    const uint32_t *stack_ids;
    uint64_t loaded_ns;
} search;

static sl_leaks find_by(const search *run, sl_work_clock clock)
{
    sl_leaks leaks = sl_leaks_find(run->recording, run->stacks, run->stack_ids, clock);
    sl_block_leaks_find(&leaks, run->recording, run->stacks, run->stack_ids);
    sl_leaks_remove_overlap(&leaks, run->recording, run->stacks, run->stack_ids);
    return leaks;
}

/* A trickle may be what leaks, or may be all that goes on once the work that leaks is done. So both
 * are tried, and the second is taken if it shows far more. */
static void try_without_trickle(const search *run, sl_leaks *leaks)
{
    double notable_ns = notable_trickle_share * leaks->clock.work_ns;
    if (leaks->is_too_short || leaks->clock.trickle_ns < notable_ns)
        return;
    sl_work_clock clock = sl_work_clock_new(run->recording, run->loaded_ns, SL_TRICKLE_IS_IDLE);
    if (clock.work_ns < SL_WORK_NS_MIN || clock.work_ns > leaks->clock.work_ns - notable_ns) {
        sl_work_clock_free(&clock);
        return;
    }
    sl_leaks others = find_by(run, clock);
    if (sl_leaked_bytes(&others) > 2 * sl_leaked_bytes(leaks)) {
        sl_leaks_free(leaks);
        *leaks = others;
    } else {
        sl_leaks_free(&others);
    }
}

sl_leaks sl_search_for_leaks(const sl_recording *recording, const sl_stack_table *stacks,
                             const uint32_t *stack_ids, uint64_t loaded_ns)
{
    search run = {recording, stacks, stack_ids, loaded_ns};
    sl_leaks leaks = find_by(&run, sl_work_clock_new(recording, loaded_ns, SL_TRICKLE_IS_WORK));
    try_without_trickle(&run, &leaks);
    sl_block_growth_list(&leaks, recording, stacks, stack_ids);
    return leaks;
}
