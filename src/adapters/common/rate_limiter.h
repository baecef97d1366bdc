/* Decides when the ticker ticks next: at a steady mean rate, with jitter so that it can't fall in
 * step with the program, and later whenever sampling has had more than its share of a core. It
 * reads no clock and takes no lock. */
#ifndef SL_ADAPTERS_COMMON_RATE_LIMITER_H
#define SL_ADAPTERS_COMMON_RATE_LIMITER_H

#include <stdbool.h>
#include <stdint.h>

enum {
    SL_RATE_LIMITER_CORE_PERCENT = 20,
};

typedef struct {
    uint32_t hz;
    uint32_t slowest_hz; /* `hz`, until the cost of sampling has lowered the rate */
    uint64_t period_start_ns;
    uint64_t earned_at_ns; /* when all cost so far will be within its share */

    struct sl_rate_limiter_window {
        uint64_t start_ns;
        uint64_t end_ns;
        uint64_t ticks;
        uint64_t cost_ns;
        uint64_t highest_cost_ns;
        bool has_held_back;
    } window;
} sl_rate_limiter;

sl_rate_limiter sl_rate_limiter_start(uint32_t hz, uint64_t now_ns);

/* Returns the time of the next tick. `cost_ns` is the CPU time that sampling took since the last
 * call. */
uint64_t sl_rate_limiter_next(sl_rate_limiter *limiter, uint64_t now_ns, uint64_t cost_ns);

/* Lets the last ticks count towards `slowest_hz`. */
void sl_rate_limiter_finish(sl_rate_limiter *limiter);

#endif
