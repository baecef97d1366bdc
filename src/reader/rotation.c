#include "reader/rotation.h"

#include <string.h>

#include "util/containers.h"

void sl_rotation_read_start(sl_recording *recording, sl_fields *record)
{
    sl_piece *piece = &recording->piece;
    record->is_invalid |= piece->number || recording->names.count > 1 || recording->cycles.count;
    uint32_t number = sl_fields_within(record, 1, UINT32_MAX);
    uint64_t start_ns = sl_fields_number(record);
    sl_fields_number(record); /* the busy time */
    uint32_t last_name = sl_fields_within(record, 0, UINT32_MAX);
    uint64_t cycles = sl_fields_number(record);
    record->is_invalid |= number == 1 && (last_name || cycles);
    if (record->is_invalid)
        return;
    /* The last cycle before it is repeated, for the gauges. */
    *piece = (sl_piece){number,    number,       start_ns, cycles ? cycles - 1 : 0,
                        last_name, piece->names, false};
}

static bool has_gaps(const sl_recording *recording)
{
    return recording->piece.number > 1;
}

sl_name_id sl_name_find(const sl_recording *recording, uint64_t id)
{
    if (!has_gaps(recording))
        return id < recording->names.count ? (sl_name_id)id : 0;
    return id <= UINT32_MAX ? sl_table_find(&recording->piece.names, &(sl_name_id){(sl_name_id)id})
                            : 0;
}

sl_name_id sl_name_resolve(sl_recording *recording, sl_fields *record, uint64_t id, bool may_be_new)
{
    sl_piece *piece = &recording->piece;
    record->is_invalid |= id > (uint64_t)piece->last_name + may_be_new || id > UINT32_MAX;
    if (record->is_invalid || id == 0)
        return 0;
    sl_name_id name = (sl_name_id)id;
    piece->last_name = name > piece->last_name ? name : piece->last_name;
    if (has_gaps(recording))
        name = sl_intern(&piece->names, &name);
    if (name == recording->names.count)
        sl_append(&recording->names, &(char *){sl_need(strdup("(unknown)"))});
    return name;
}

sl_name_id sl_name_read(sl_recording *recording, sl_fields *record, bool may_be_new)
{
    return sl_name_resolve(recording, record, sl_fields_number(record), may_be_new);
}

static void shift(uint64_t *time_ns, uint64_t start_ns)
{
    *time_ns = *time_ns > start_ns ? *time_ns - start_ns : 0;
}

/* The time at `offset` in each item. */
static void shift_each(const sl_vector *items, size_t offset, uint64_t start_ns)
{
    for (size_t i = 0; i < items->count; i++)
        shift((uint64_t *)(void *)((char *)sl_vector_at(items, i) + offset), start_ns);
}

static void shift_ranges(const sl_vector *items, size_t offset, uint64_t start_ns)
{
    shift_each(items, offset + offsetof(sl_range, from_ns), start_ns);
    shift_each(items, offset + offsetof(sl_range, to_ns), start_ns);
}

static void shift_blocks(const sl_vector *blocks, uint64_t start_ns)
{
    SL_FOR_EACH (sl_malloc_block, block, blocks) {
        shift(&block->life.from_ns, start_ns);
        if (block->life.to_ns != SL_NEVER_NS)
            shift(&block->life.to_ns, start_ns);
    }
}

void sl_rotation_shift_times(sl_recording *recording)
{
    uint64_t start_ns = recording->piece.start_ns;
    if (!start_ns)
        return;
    recording->start_unix_ns += start_ns;
    shift(&recording->wall_ns, start_ns);
    shift(&recording->survey.wall_ns, start_ns);
    shift(&recording->sharing.totals.wall_ns, start_ns);
    shift_each(&recording->sharing.shares, offsetof(sl_memory_share, wall_ns), start_ns);
    shift_each(&recording->collections, offsetof(sl_collection, wall_ns), start_ns);
    for (sl_phase phase = 0; phase <= SL_PHASE_SWEEP_END; phase++)
        shift_each(&recording->cycles, offsetof(sl_cycle, phase_ns) + phase * sizeof(uint64_t),
                   start_ns);
    shift_each(&recording->pauses, offsetof(sl_gc_pause, start_ns), start_ns);
    shift_each(&recording->memory_notes, offsetof(sl_memory_note, wall_ns), start_ns);
    shift_each(&recording->nursery.spells, offsetof(sl_spell, start_ns), start_ns);
    shift_each(&recording->nursery.spells, offsetof(sl_spell, end_ns), start_ns);
    shift_each(&recording->time.threads.entries, offsetof(sl_thread, start_ns), start_ns);
    shift_each(&recording->time.threads.entries, offsetof(sl_thread, end_ns), start_ns);
    shift_each(&recording->time.samples, offsetof(sl_sample, time_ns), start_ns);
    shift_each(&recording->time.compilations, offsetof(sl_compilation, wall_ns), start_ns);
    shift_each(&recording->breakdowns, offsetof(sl_breakdown, wall_ns), start_ns);
    shift_ranges(&recording->requests, offsetof(sl_request_group, ends), start_ns);
    shift_ranges(&recording->loads, offsetof(sl_finished_load, time), start_ns);
    shift_each(&recording->requests, offsetof(sl_request_group, longest_end_ns), start_ns);
    shift_blocks(&recording->native.blocks, start_ns);
    shift_blocks(&recording->native.inherited, start_ns);
}
