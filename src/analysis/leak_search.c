#include "analysis/leak_search.h"

#include <math.h>

#include "analysis/block_growth.h"
#include "analysis/block_leaks.h"
#include "analysis/leak_overlap.h"

enum {
    /* Clocks that are never further apart are not worth a second search. */
    ALIKE_SLICES = 2,
};

/* The CPU time's verdict is taken if it finds this many times as much. */
static const double better_share = 1.2;

static sl_leaks find_by(const sl_recording *recording, const sl_stack_table *stacks,
                        const uint32_t *stack_ids, sl_work_clock clock)
{
    sl_leaks leaks = sl_leaks_find(recording, stacks, stack_ids, clock);
    sl_block_leaks_find(&leaks, recording, stacks, stack_ids);
    sl_leaks_remove_overlap(&leaks, recording, stacks, stack_ids);
    return leaks;
}

static bool are_alike(const sl_work_clock *one, const sl_work_clock *other)
{
    for (int position = 1; position < SL_SLICES; position++) {
        if (fabs(sl_work_position(other, sl_work_wall_ns(one, position)) - position) > ALIKE_SLICES)
            return false;
    }
    return true;
}

sl_leaks sl_search_for_leaks(const sl_recording *recording, const sl_stack_table *stacks,
                             const uint32_t *stack_ids, uint64_t loaded_ns)
{
    sl_work_clock clocks[SL_WORK_MEASURES];
    sl_work_clocks_new(recording, loaded_ns, clocks);
    sl_leaks leaks = find_by(recording, stacks, stack_ids, clocks[SL_WORK_BY_ACTIVITY]);
    sl_work_clock *cpu = &clocks[SL_WORK_BY_CPU_TIME];
    if (cpu->work_ns < SL_WORK_NS_MIN || are_alike(&leaks.clock, cpu)) {
        sl_work_clock_free(cpu);
    } else {
        sl_leaks by_cpu = find_by(recording, stacks, stack_ids, *cpu);
        bool is_better = sl_leaked_bytes(&by_cpu) > better_share * sl_leaked_bytes(&leaks);
        sl_leaks_free(is_better ? &leaks : &by_cpu);
        leaks = is_better ? by_cpu : leaks;
    }
    sl_block_growth_list(&leaks, recording, stacks, stack_ids);
    return leaks;
}
