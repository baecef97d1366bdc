/* Optional: the collector's pauses, reasons and statistics, for `--view gc`. */
#ifndef SLOTLIGHT_TIMELINE_H
#define SLOTLIGHT_TIMELINE_H

#include "recorder.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    unsigned flags;         /* SL_COLLECT_* */
    sl_name_id reason;      /* what the triggering code did; see `sl_cycle_explain` */
    sl_name_id full_reason; /* why it is a full one, or 0 */
    sl_stack_id stack;
    sl_name_id thread;
    uint64_t time_ns; /* by CLOCK_MONOTONIC, or 0 for now */
} sl_cycle_start;

/* The time and the process's rusage, for a phase that can only be noted later. */
typedef struct {
    uint64_t time_ns;
    int64_t usage[16];
} sl_moment;

/* Returns the present moment. It takes no lock and calls no malloc. */
sl_moment sl_moment_now(void);

/* These values are stored in recordings. */
typedef enum {
    SL_PHASE_START = 0,
    SL_PHASE_MARK_END = 1,
    SL_PHASE_SWEEP_END = 2,
} sl_phase;

/* One of the runtime's own statistics. */
typedef struct {
    int64_t value;
    sl_name_id name;
    bool is_name; /* the value is a name's id, as for a state */
} sl_gauge;

/* Names the runtime's setting that bears on collections of this reason. */
sl_status sl_cycle_explain(sl_recorder *recorder, const char *reason, const char *setting);

/* Starts a cycle, and returns its number, from 1. */
uint64_t sl_cycle_begin(sl_recorder *recorder, const sl_cycle_start *start);

/* Gives an earlier cycle its trigger, and a new reason unless that is 0. */
sl_status sl_cycle_blame(sl_recorder *recorder, uint64_t cycle, sl_stack_id stack,
                         sl_name_id reason);

/* Notes a phase of the latest cycle, with at most 256 gauges. The recorder adds resident memory and
 * rusage. `is_full` corrects the flag, for a runtime that decides only after the start. `when` is
 * NULL for now. */
sl_status sl_cycle_reach(sl_recorder *recorder, sl_phase phase, bool is_full,
                         const sl_gauge *gauges, size_t gauge_count, const sl_moment *when);

/* Notes a pause as part of the latest cycle. `own_ns` of it was the profiler's work. */
sl_status sl_cycle_pause(sl_recorder *recorder, uint64_t start_ns, uint64_t end_ns,
                         uint64_t own_ns);

/* ---- A nursery ---- */

/* A stretch in which the nursery had no room, and small objects took another path. */
typedef struct {
    sl_name_id path;
    uint64_t start_ns;
    uint64_t end_ns;
    uint64_t objects; /* all of them, also when sampled */
    uint64_t bytes;
} sl_spell;

/* Notes a spell. One with the same start replaces the last. With a new one, the young survivors of
 * the last collection are noted as the objects that are pinned in the nursery. */
sl_status sl_recorder_note_spell(sl_recorder *recorder, const sl_spell *spell);

#ifdef __cplusplus
}
#endif

#endif
