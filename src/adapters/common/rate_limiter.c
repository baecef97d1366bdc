#include "adapters/common/rate_limiter.h"

#include "base/compiler.h"
#include "base/hash.h"

enum {
    CORE_PARTS = 100 / SL_PACE_CORE_PERCENT,
    /* Sampling may run this far ahead of its share. */
    HEAD_START_NS = 100000000,
    WINDOW_NS = 200000000,
    /* Fewer say nothing about what a tick costs: the first ones pay for cold pages. */
    TELLING_TICKS = 16,
};

/* On a busy machine the ticker can be too slow to need holding back from a rate far out of reach.
 * The dearest tick is left out, since the CPU clock also counts a stall of a virtual machine. */
static bool is_out_of_reach(const sl_rate_limiter *pace)
{
    const struct sl_rate_limiter_window *window = &pace->window;
    if (window->ticks < TELLING_TICKS)
        return false;
    uint64_t usual_cost_ns = (window->cost_ns - window->highest_cost_ns) / (window->ticks - 1);
    return usual_cost_ns * CORE_PARTS > 4 * SL_SECOND_NS / pace->hz;
}

static void close_window(sl_rate_limiter *pace)
{
    struct sl_rate_limiter_window *window = &pace->window;
    uint64_t length_ns = sl_greater_of(window->end_ns - window->start_ns, 1);
    uint64_t hz = sl_greater_of(window->ticks * SL_SECOND_NS / length_ns, 1);
    if ((window->has_held_back || is_out_of_reach(pace)) && hz * 4 < pace->slowest_hz * UINT64_C(3))
        pace->slowest_hz = (uint32_t)hz;
    *window = (struct sl_rate_limiter_window){.start_ns = window->end_ns, .end_ns = window->end_ns};
}

/* Each tick falls at a random point of its own period. Periods that were missed are not made up. */
static uint64_t next_beat(sl_rate_limiter *pace, uint64_t now_ns, uint64_t noise)
{
    uint64_t period_ns = SL_SECOND_NS / pace->hz;
    pace->beat_ns = sl_greater_of(pace->beat_ns + period_ns, now_ns - period_ns / 2);
    return pace->beat_ns + (sl_hash_add(now_ns, noise) >> 32) % period_ns;
}

sl_rate_limiter sl_rate_limiter_start(uint32_t hz, uint64_t now_ns)
{
    return (sl_rate_limiter){
        .hz = hz, .slowest_hz = hz, .window = {.start_ns = now_ns, .end_ns = now_ns}};
}

uint64_t sl_rate_limiter_next(sl_rate_limiter *pace, uint64_t now_ns, uint64_t cost_ns)
{
    struct sl_rate_limiter_window *window = &pace->window;
    uint64_t deadline_ns = next_beat(pace, now_ns, cost_ns);
    pace->earned_at_ns = sl_greater_of(pace->earned_at_ns, now_ns) + cost_ns * CORE_PARTS;
    if (deadline_ns + HEAD_START_NS < pace->earned_at_ns) {
        deadline_ns = pace->earned_at_ns - HEAD_START_NS;
        window->has_held_back = true;
    }

    window->end_ns = sl_greater_of(deadline_ns, now_ns);
    window->ticks++;
    window->cost_ns += cost_ns;
    window->highest_cost_ns = sl_greater_of(window->highest_cost_ns, cost_ns);
    if (window->end_ns >= window->start_ns + WINDOW_NS)
        close_window(pace);
    return deadline_ns;
}

void sl_rate_limiter_finish(sl_rate_limiter *pace)
{
    if (pace->window.ticks >= TELLING_TICKS)
        close_window(pace);
}
