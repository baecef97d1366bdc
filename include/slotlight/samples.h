/* Optional: where the time goes, for `--view time`, `threads` and `jit`. */
#ifndef SLOTLIGHT_SAMPLES_H
#define SLOTLIGHT_SAMPLES_H

#include "recorder.h"

#ifdef __cplusplus
extern "C" {
#endif

/* These values are stored in recordings. */
typedef enum {
    SL_TIME_OFF = 0,
    SL_TIME_CPU = 1,
    SL_TIME_WALL = 2,
} sl_time_mode;

/* These values are stored in recordings. */
typedef enum {
    SL_STATE_RUNNING = 0,
    SL_STATE_GC = 1,
    SL_STATE_PROFILER = 2, /* in the profiler's own code */
    SL_STATE_WAITING = 3,  /* ready, while another thread holds the runtime's global lock */
    SL_STATE_BLOCKED = 4,
    SL_STATE_RUNNING_UNLOCKED = 5, /* it counts as running, but keeps no other thread waiting */
} sl_thread_state;

enum {
    SL_THREAD_STATES = SL_STATE_BLOCKED + 1,
};

/* One sample, or several in a row that found a thread in the same place. Times here are by
 * CLOCK_MONOTONIC. */
typedef struct {
    uint64_t time_ns;   /* of the last one */
    uint64_t weight_ns; /* the CPU or wall time that they stand for */
    uint32_t count;
    sl_name_id thread;
    sl_stack_id stack;
    sl_thread_state state;
    bool is_provisional; /* it counts only if nothing later is written of its thread */
} sl_sample;

/* Says what samples measure, and at what rate they were asked for. */
sl_status sl_time_begin(sl_recorder *recorder, sl_time_mode mode, uint32_t hz);

/* Adds samples, which are in the file when this returns. Batches take less room than single ones.
 */
sl_status sl_time_add(sl_recorder *recorder, const sl_sample *samples, size_t count);

/* Notes that a thread begins now. Each needs a name of its own, even if two have the same text. */
sl_status sl_thread_begin(sl_recorder *recorder, sl_name_id thread, uint64_t native_id);
/* Notes a thread that began earlier, at a time on the samples' clock. */
sl_status sl_thread_begin_at(sl_recorder *recorder, sl_name_id thread, uint64_t native_id,
                             uint64_t time_ns);
sl_status sl_thread_end(sl_recorder *recorder, sl_name_id thread, uint64_t time_ns);

/* Notes a JIT's work since the last note. `stack` ends in what was compiled, or is 0. */
sl_status sl_recorder_note_compilation(sl_recorder *recorder, sl_stack_id stack, uint64_t methods,
                                       uint64_t duration_ns);

#ifdef __cplusplus
}
#endif

#endif
