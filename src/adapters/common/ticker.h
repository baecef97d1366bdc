/* The process's one sampling thread, which calls a function at the rate limiter's times. It sends
 * no signal and takes none of the program's. A forked child has no ticker. */
#ifndef SL_ADAPTERS_COMMON_TICKER_H
#define SL_ADAPTERS_COMMON_TICKER_H

#include <stdint.h>

#include "slotlight/slotlight.h"

typedef struct {
    sl_recorder *recorder; /* a slowdown is noted in it, so it must outlast the ticker */
    uint32_t hz;
    void (*tick)(uint64_t now_ns);
    void (*finish)(void); /* on the same thread after the last tick, or NULL */
    bool holds_up_fork;   /* until a tick is over */
} sl_ticker_task;

/* Starts the thread. Returns 0 or an errno. */
int sl_ticker_start(const sl_ticker_task *new_task);

/* Stops the thread, if it is running, and waits. The caller must hold no lock that a tick takes. */
void sl_ticker_stop(void);

/* Counts CPU time that sampling took on another thread. It is safe in a signal handler. */
void sl_ticker_charge(uint64_t cost_ns);

/* Makes one sample of two in a row. */
static inline void sl_sample_merge(sl_sample *sum, const sl_sample *later)
{
    sl_sample earlier = *sum;
    *sum = *later;
    sum->count += earlier.count;
    sum->weight_ns += earlier.weight_ns;
}

#endif
