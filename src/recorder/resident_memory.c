#include "recorder/resident_memory.h"

#include "base/allocator.h"
#include "base/block.h"
#include "recorder/heap_map.h"
#include "recorder/recorder.h"

enum {
    /* A change is noticeable if it is this large, and this share of the whole. */
    NOTICEABLE_BYTES = 256 * 1024,
    NOTICEABLE_SHARE = 256,
    /* Memory that never settles gets this many records at once, and then one for each refill. */
    RECORDS_IN_BURST = 4096,
    REFILL_SECONDS = 2,
};

/* ---- Readings ---- */

static uint64_t unused_bytes(const sl_vector *vector)
{
    return (vector->capacity - vector->count) * vector->item_size;
}

/* All that the recorder and the adapter have taken, less the ends of the largest arrays, which are
 * yet to be touched, and with the counters. The file's window is the page cache's. */
uint64_t sl_resident_memory_own_bytes(const sl_recorder *recorder)
{
    const sl_stack_storage *storage = &recorder->storage;
    const sl_sink *sink = &recorder->sink;
    uint64_t taken = sl_os_pages_in_use() + sl_block_bytes_from_malloc() +
                     sl_heap_map_bytes(&recorder->heap_map);
    uint64_t untouched =
        unused_bytes(&storage->stacks.entries) + unused_bytes(&storage->frames.entries) +
        unused_bytes(&storage->strings.bytes) + unused_bytes(&recorder->origins.table.entries);
    return taken - sl_lesser_of(untouched, taken) + sink->counter_count * sizeof(sl_counter);
}

static bool is_well_above(uint64_t bytes, uint64_t other)
{
    return bytes > other + sl_greater_of(NOTICEABLE_BYTES, other / NOTICEABLE_SHARE);
}

static bool differ(uint64_t bytes, uint64_t other)
{
    return is_well_above(bytes, other) || is_well_above(other, bytes);
}

static void offer_peak(sl_resident_memory *memory, sl_memory_reading reading)
{
    if (reading.resident_bytes > memory->peak.resident_bytes)
        memory->peak = reading;
}

/* Only a rise of the kernel's mark counts, since the first one may be from before the recording. */
static sl_memory_reading take_reading(sl_recorder *recorder)
{
    sl_resident_memory *memory = &recorder->resident_memory;
    sl_memory_figures figures = sl_memory_status_read(&memory->status);
    sl_memory_reading now = {sl_recorder_since_start(recorder, sl_os_monotonic_ns()),
                             figures.resident_bytes, sl_resident_memory_own_bytes(recorder)};
    const sl_memory_reading *last = &memory->last;
    if (memory->high_water_bytes && figures.high_water_bytes > memory->high_water_bytes)
        offer_peak(memory,
                   (sl_memory_reading){(last->wall_ns + now.wall_ns) / 2, figures.high_water_bytes,
                                       sl_greater_of(last->own_bytes, now.own_bytes)});
    memory->high_water_bytes = sl_greater_of(memory->high_water_bytes, figures.high_water_bytes);
    return now;
}

/* ---- Records ---- */

static void encode(sl_recorder *recorder, sl_memory_reading reading)
{
    sl_resident_memory *memory = &recorder->resident_memory;
    sl_record_number(&recorder->record, reading.wall_ns);
    sl_record_number(&recorder->record, reading.resident_bytes);
    sl_record_number(&recorder->record, memory->heap_bytes);
    sl_record_number(&recorder->record, reading.own_bytes);
    memory->written = reading;
    memory->highest_bytes = sl_greater_of(memory->highest_bytes, reading.resident_bytes);
}

/*  | wall time | resident | the runtime's heap | the profiler's | whether it is a peak | */
static void emit_reading(sl_recorder *recorder, sl_memory_reading reading, bool is_peak)
{
    sl_resident_memory *memory = &recorder->resident_memory;
    encode(recorder, reading);
    sl_record_number(&recorder->record, is_peak);
    sl_recorder_emit(recorder, SL_TAG_RESIDENT);
    memory->refilled_ns =
        sl_greater_of(memory->refilled_ns, reading.wall_ns) + REFILL_SECONDS * SL_SECOND_NS;
}

/* Writes what a line from the last record to this reading would hide: the end of a flat stretch,
 * and a peak. */
static void lead_up_to(sl_recorder *recorder, sl_memory_reading now)
{
    sl_resident_memory *memory = &recorder->resident_memory;
    const sl_memory_reading last = memory->last;
    const sl_memory_reading peak = memory->peak;
    bool has_peak = is_well_above(
        peak.resident_bytes, sl_greater_of(memory->written.resident_bytes, now.resident_bytes));
    if (has_peak && peak.wall_ns <= last.wall_ns)
        emit_reading(recorder, peak, true);
    if (last.wall_ns > memory->written.wall_ns &&
        (has_peak || differ(last.resident_bytes, now.resident_bytes)))
        emit_reading(recorder, last, false);
    if (has_peak && peak.wall_ns > last.wall_ns)
        emit_reading(recorder, peak, true);
    memory->peak = (sl_memory_reading){0};
    memory->last = now;
}

/* A new highest point is always written. There can be only a few thousand of those. */
static bool is_due(const sl_resident_memory *memory, sl_memory_reading now)
{
    uint64_t top = sl_greater_of(memory->peak.resident_bytes, now.resident_bytes);
    if (is_well_above(top, memory->highest_bytes))
        return true;
    return memory->refilled_ns < now.wall_ns + SL_SECOND_NS * REFILL_SECONDS * RECORDS_IN_BURST &&
           (differ(now.resident_bytes, memory->written.resident_bytes) ||
            is_well_above(top, memory->written.resident_bytes));
}

static void note_reading(sl_recorder *recorder, bool is_needed)
{
    sl_resident_memory *memory = &recorder->resident_memory;
    sl_memory_reading now = take_reading(recorder);
    if (!now.resident_bytes)
        return;
    if (is_needed || is_due(memory, now)) {
        lead_up_to(recorder, now);
        emit_reading(recorder, now, false);
    } else {
        offer_peak(memory, now);
        memory->last = now;
    }
}

void sl_resident_memory_poll(sl_recorder *recorder)
{
    note_reading(recorder, false);
}

void sl_resident_memory_write(sl_recorder *recorder)
{
    note_reading(recorder, true);
}

/*  | wall time | resident | the runtime's heap | the profiler's | free in malloc, plus 1, or 0 | */
sl_status sl_recorder_note_memory(sl_recorder *recorder, uint64_t heap_bytes, bool is_needed)
{
    if (!sl_recorder_enter(recorder))
        return sl_recorder_refusal(recorder);
    sl_resident_memory *memory = &recorder->resident_memory;
    memory->heap_bytes = heap_bytes;
    if (is_needed || sl_recorder_can_afford(recorder, memory->spent_ns)) {
        uint64_t start_ns = sl_os_monotonic_ns();
        sl_memory_reading now = take_reading(recorder);
        lead_up_to(recorder, now);
        encode(recorder, now);
        sl_allocator_usage usage = sl_allocator_ask();
        sl_record_number(&recorder->record, usage.kind ? usage.free_bytes + 1 : 0);
        sl_recorder_emit(recorder, SL_TAG_MEMORY);
        memory->spent_ns += sl_os_monotonic_ns() - start_ns;
    }
    return sl_recorder_leave(recorder);
}
