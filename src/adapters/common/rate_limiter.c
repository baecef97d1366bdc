#include "adapters/common/rate_limiter.h"

#include "base/compiler.h"
#include "base/hash.h"

enum {
    CORE_PARTS = 100 / SL_RATE_LIMITER_CORE_PERCENT,
    /* Sampling may run this far ahead of its share. */
    HEAD_START_NS = 100000000,
    WINDOW_NS = 200000000,
    /* Fewer say nothing about what a tick costs: the first ones pay for cold pages. */
    MEANINGFUL_TICKS = 16,
};

/* On a busy machine the ticker can be too slow to need holding back from a rate far out of reach.
 * The dearest tick is left out, since the CPU clock also counts a stall of a virtual machine. */
static bool is_out_of_reach(const sl_rate_limiter *limiter)
{
    const struct sl_rate_limiter_window *window = &limiter->window;
    if (window->ticks < MEANINGFUL_TICKS)
        return false;
    uint64_t usual_cost_ns = (window->cost_ns - window->highest_cost_ns) / (window->ticks - 1);
    return usual_cost_ns * CORE_PARTS > 4 * SL_SECOND_NS / limiter->hz;
}

static void close_window(sl_rate_limiter *limiter)
{
    struct sl_rate_limiter_window *window = &limiter->window;
    uint64_t length_ns = sl_greater_of(window->end_ns - window->start_ns, 1);
    uint64_t hz = sl_greater_of(window->ticks * SL_SECOND_NS / length_ns, 1);
    if ((window->has_held_back || is_out_of_reach(limiter)) &&
        hz * 4 < limiter->slowest_hz * UINT64_C(3))
        limiter->slowest_hz = (uint32_t)hz;
    *window = (struct sl_rate_limiter_window){.start_ns = window->end_ns, .end_ns = window->end_ns};
}

/* Each tick falls at a random point of its own period. Periods that were missed are not made up. */
static uint64_t next_tick(sl_rate_limiter *limiter, uint64_t now_ns, uint64_t noise)
{
    uint64_t period_ns = SL_SECOND_NS / limiter->hz;
    limiter->period_start_ns =
        sl_greater_of(limiter->period_start_ns + period_ns, now_ns - period_ns / 2);
    return limiter->period_start_ns + (sl_hash_add(now_ns, noise) >> 32) % period_ns;
}

sl_rate_limiter sl_rate_limiter_start(uint32_t hz, uint64_t now_ns)
{
    return (sl_rate_limiter){
        .hz = hz, .slowest_hz = hz, .window = {.start_ns = now_ns, .end_ns = now_ns}};
}

uint64_t sl_rate_limiter_next(sl_rate_limiter *limiter, uint64_t now_ns, uint64_t cost_ns)
{
    struct sl_rate_limiter_window *window = &limiter->window;
    uint64_t deadline_ns = next_tick(limiter, now_ns, cost_ns);
    limiter->earned_at_ns = sl_greater_of(limiter->earned_at_ns, now_ns) + cost_ns * CORE_PARTS;
    if (deadline_ns + HEAD_START_NS < limiter->earned_at_ns) {
        deadline_ns = limiter->earned_at_ns - HEAD_START_NS;
        window->has_held_back = true;
    }

    window->end_ns = sl_greater_of(deadline_ns, now_ns);
    window->ticks++;
    window->cost_ns += cost_ns;
    window->highest_cost_ns = sl_greater_of(window->highest_cost_ns, cost_ns);
    if (window->end_ns >= window->start_ns + WINDOW_NS)
        close_window(limiter);
    return deadline_ns;
}

void sl_rate_limiter_finish(sl_rate_limiter *limiter)
{
    if (limiter->window.ticks >= MEANINGFUL_TICKS)
        close_window(limiter);
}
