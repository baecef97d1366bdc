#include "analysis/cost.h"

#include <math.h>

static sl_amount before(const sl_cost *cost, uint64_t time_ns)
{
    if (time_ns <= cost->time.from_ns)
        return (sl_amount){0, 0};
    if (time_ns >= cost->time.to_ns)
        return cost->amount;
    double steps = fmax(cost->steps, 1);
    double taken = round(steps * (double)(time_ns - cost->time.from_ns) /
                         (double)(cost->time.to_ns - cost->time.from_ns));
    if (taken >= steps)
        return cost->amount;
    return (sl_amount){round(cost->amount.size * taken / steps),
                       round(cost->amount.count * taken / steps)};
}

sl_amount sl_cost_within(const sl_cost *cost, sl_range range)
{
    sl_amount start = before(cost, range.from_ns);
    sl_amount end = before(cost, range.to_ns);
    return (sl_amount){end.size - start.size, end.count - start.count};
}
