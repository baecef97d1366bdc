#include "reader/cycles.h"

#include "reader/rotation.h"
#include "util/containers.h"

void sl_cycles_read_start(sl_recording *recording, sl_fields *record)
{
    sl_cycle cycle = {.phase_ns = {sl_fields_number(record)},
                      .first_pause = recording->pauses.count,
                      .first_change = recording->changes.count};
    uint64_t flags = sl_fields_number(record);
    cycle.is_full = flags & SL_COLLECT_FULL;
    cycle.is_closing = flags & SL_COLLECT_CLOSING;
    cycle.is_concurrent = flags & SL_COLLECT_CONCURRENT;
    cycle.reason = sl_name_read(recording, record, false);
    cycle.full_reason = sl_name_read(recording, record, false);
    cycle.stack = sl_fields_within(record, 0, recording->stacks.count - 1);
    cycle.thread = sl_name_read(recording, record, false);
    if (!record->is_invalid)
        sl_append(&recording->cycles, &cycle);
}

void sl_cycles_read_trigger(sl_recording *recording, sl_fields *record)
{
    uint64_t number = sl_fields_number(record);
    uint64_t before = recording->piece.cycles_before;
    record->is_invalid |=
        number == 0 || (number > before && number - before > recording->cycles.count);
    sl_stack_id stack = sl_fields_within(record, 0, recording->stacks.count - 1);
    sl_name_id reason = sl_name_read(recording, record, false);
    if (record->is_invalid || number <= before)
        return;
    sl_cycle *cycle = sl_vector_at(&recording->cycles, number - before - 1);
    cycle->stack = stack;
    if (reason && cycle->full_reason == cycle->reason)
        cycle->full_reason = reason;
    if (reason)
        cycle->reason = reason;
}

/* Returns NULL, and makes the record invalid, before the first cycle. */
static sl_cycle *latest_cycle(const sl_recording *recording, sl_fields *record)
{
    record->is_invalid |= recording->cycles.count == 0;
    return record->is_invalid ? NULL
                              : sl_vector_at(&recording->cycles, recording->cycles.count - 1);
}

void sl_cycles_read_phase(sl_recording *recording, sl_fields *record)
{
    uint64_t phase = sl_fields_number(record);
    /* A later version may know more phases. Their changes still count. */
    sl_phase known = phase <= SL_PHASE_SWEEP_END ? (sl_phase)phase : SL_PHASE_SWEEP_END;
    uint64_t wall_ns = sl_fields_number(record);
    bool is_full = sl_fields_number(record);
    size_t count_before = recording->changes.count;
    while (record->at < record->end && !record->is_invalid) {
        uint64_t gauge = sl_fields_number(record);
        sl_gauge_change change = {.name = sl_name_resolve(recording, record, gauge >> 1, false),
                                  .phase = known,
                                  .is_name = gauge & 1};
        change.change = (double)sl_fields_signed(record);
        sl_append(&recording->changes, &change);
    }
    sl_cycle *cycle = latest_cycle(recording, record);
    if (!cycle) {
        recording->changes.count = count_before;
        return;
    }
    cycle->is_full = is_full;
    if (phase == known && known != SL_PHASE_START)
        cycle->phase_ns[known] = wall_ns;
}

void sl_cycles_read_pauses(sl_recording *recording, sl_fields *record)
{
    size_t count_before = recording->pauses.count;
    uint64_t end_ns = 0;
    double total_ns = 0;
    while (record->at < record->end && !record->is_invalid) {
        sl_gc_pause pause = {.start_ns = end_ns + sl_fields_number(record)};
        pause.duration_ns = sl_fields_number(record);
        pause.own_ns = sl_fields_number(record);
        end_ns = pause.start_ns + pause.duration_ns;
        total_ns += (double)pause.duration_ns;
        sl_append(&recording->pauses, &pause);
    }
    sl_cycle *cycle = latest_cycle(recording, record);
    if (!cycle) {
        recording->pauses.count = count_before;
        return;
    }
    cycle->pause_ns += total_ns;
    if (end_ns > recording->wall_ns)
        recording->wall_ns = end_ns;
}
