/* A clock that runs only while a process does its work: while it allocates or uses the CPU, and is
 * not loading. A leak is judged by it, so that an idle server's does not seem to have stopped, and
 * a long boot does not hide one. */
#ifndef SL_ANALYSIS_WORK_CLOCK_H
#define SL_ANALYSIS_WORK_CLOCK_H

#include "analysis/slices.h"
#include "reader/recording.h"

enum {
    SL_WORK_STEPS = 4096,
    /* Checkpoints time objects to within this. Those timed less exactly prove no more work. */
    SL_TIMING_ERROR_NS = 110000000,
    /* Less work can't be judged, unless it has many collections. */
    SL_WORK_NS_MIN = 500000000,
};

/* What counts as work. Neither suits every process. */
typedef enum {
    /* Also any time in which it allocates. That shows a slow job, but takes a heartbeat, or waiting
     * for a core, for work. */
    SL_WORK_BY_ACTIVITY,
    SL_WORK_BY_CPU_TIME,
    SL_WORK_MEASURES,
} sl_work_measure;

typedef struct {
    double work_ns;
    double loading_ns;
    bool *is_loading;       /* by origin: it is under a `require` or `load` that has returned */
    uint64_t loaded_ns;     /* all before this time is loading too */
    bool *is_stack_loading; /* the same as `is_loading`, by stack */

    double step_ns;
    double *work_by_step; /* the work up to the start of each step of wall time */
} sl_work_clock;

/* Makes one of each measure. `loaded_ns` is when a parent forked its first worker, or else 0. */
void sl_work_clocks_new(const sl_recording *recording, uint64_t loaded_ns,
                        sl_work_clock clocks[SL_WORK_MEASURES]);
void sl_work_clock_free(sl_work_clock *clock);

/* The position, in slices, of a time since the recording began. */
double sl_work_position(const sl_work_clock *clock, uint64_t wall_ns);

/* The first time at which the clock reaches a position. */
uint64_t sl_work_wall_ns(const sl_work_clock *clock, double position);

#endif
