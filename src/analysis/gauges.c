#include "analysis/gauges.h"

#include "reader/rotation.h"
#include "util/alloc.h"

sl_gauges sl_gauges_new(const sl_recording *recording)
{
    return (sl_gauges){recording, SL_TABLE_OF(sl_gauge_state, sl_name_id), 0};
}

void sl_gauges_free(sl_gauges *gauges)
{
    sl_table_free(&gauges->states);
}

static void apply(sl_gauges *gauges, const sl_gauge_change *change)
{
    uint32_t id = sl_need_id(sl_table_intern(&gauges->states, &change->name));
    sl_gauge_state *state = sl_table_entry(&gauges->states, id);
    state->value += change->change;
    /* A state that has become none is no change of a figure. */
    if (state->text)
        state->at_start = state->value;
    bool is_name =
        change->is_name && state->value >= 0 && state->value <= gauges->recording->piece.last_name;
    state->text = is_name ? sl_name_at(gauges->recording,
                                       sl_name_find(gauges->recording, (uint64_t)state->value))
                          : NULL;
}

bool sl_gauges_reach(sl_gauges *gauges, size_t cycle, sl_phase phase)
{
    const sl_recording *recording = gauges->recording;
    const sl_cycle *cycles = recording->cycles.items;
    const sl_gauge_change *changes = recording->changes.items;
    size_t first = gauges->next_change;
    size_t end = cycle + 1 < recording->cycles.count ? cycles[cycle + 1].first_change
                                                     : recording->changes.count;
    while (gauges->next_change < end && changes[gauges->next_change].phase <= phase)
        apply(gauges, &changes[gauges->next_change++]);
    for (uint32_t id = 1; phase == SL_PHASE_START && id <= gauges->states.count; id++) {
        sl_gauge_state *state = sl_table_entry(&gauges->states, id);
        state->at_start = state->value;
    }
    return gauges->next_change > first;
}
