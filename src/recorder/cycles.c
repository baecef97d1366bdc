/* Writes the start of each cycle of the collector, and what triggered it. */
#include <stdio.h>

#include "recorder/recorder.h"
#include "recorder/rotation.h"
#include "recorder/timeline.h"

sl_status sl_cycle_explain(sl_recorder *recorder, const char *reason, const char *setting)
{
    if (!SL_ENTER_IF(recorder, reason && setting))
        return sl_recorder_refusal(recorder);
    char key[64];
    snprintf(key, sizeof key, SL_SETTING_PROPERTY "%s", reason);
    sl_recorder_describe(recorder, key, sl_text_of(setting));
    return sl_recorder_leave(recorder);
}

/*  | wall time | flags | reason name | full reason name | stack | thread name | */
uint64_t sl_cycle_begin(sl_recorder *recorder, const sl_cycle_start *start)
{
    if (!SL_ENTER_IF(recorder, start && sl_knows_name(recorder, start->reason) &&
                                   sl_knows_name(recorder, start->full_reason) &&
                                   sl_knows_stack(recorder, start->stack) &&
                                   sl_knows_name(recorder, start->thread)))
        return 0;
    sl_gc_timeline_flush(recorder);
    sl_rotate_if_due(recorder);
    uint64_t wall_ns =
        sl_recorder_since_start(recorder, start->time_ns ? start->time_ns : sl_os_monotonic_ns());
    const uint64_t fields[] = {wall_ns,      start->flags, start->reason, start->full_reason,
                               start->stack, start->thread};
    sl_recorder_emit_numbers(recorder, SL_TAG_CYCLE, fields, SL_COUNT_OF(fields));
    uint64_t cycle = ++recorder->timeline.cycle_count;
    sl_recorder_leave(recorder);
    return cycle;
}

/*  | cycle | stack | reason name | */
sl_status sl_cycle_blame(sl_recorder *recorder, uint64_t cycle, sl_stack_id stack,
                         sl_name_id reason)
{
    if (!SL_ENTER_IF(recorder, cycle - 1 < recorder->timeline.cycle_count &&
                                   sl_knows_stack(recorder, stack) &&
                                   sl_knows_name(recorder, reason)))
        return sl_recorder_refusal(recorder);
    sl_recorder_emit_numbers(recorder, SL_TAG_TRIGGER, (uint64_t[]){cycle, stack, reason}, 3);
    return sl_recorder_leave(recorder);
}
