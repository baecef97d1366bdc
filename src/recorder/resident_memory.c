/* Notes what the process's resident memory is made of. */
#include "base/allocator.h"
#include "recorder/heap_map.h"
#include "recorder/recorder.h"

/* What grows with the program, and would otherwise look like a leak of its own. */
static uint64_t own_bytes(const sl_recorder *recorder)
{
    const sl_stack_storage *storage = &recorder->storage;
    return recorder->pool.mapped * sizeof(sl_chunk) + sl_table_bytes(&storage->stacks) +
           sl_table_bytes(&storage->frames) + storage->strings.bytes.count +
           sl_table_bytes(&recorder->origins.table) +
           recorder->sink.counter_count * sizeof(sl_counter) +
           sl_heap_map_bytes(&recorder->heap_map);
}

/*  | wall time | resident | the runtime's heap | the recorder's | free in malloc, plus 1, or 0 | */
sl_status sl_recorder_note_memory(sl_recorder *recorder, uint64_t heap_bytes, bool is_needed)
{
    if (!sl_recorder_enter(recorder))
        return sl_recorder_refusal(recorder);
    if (is_needed || sl_recorder_can_afford(recorder, recorder->resident_memory_ns)) {
        uint64_t start_ns = sl_os_monotonic_ns();
        sl_record_number(&recorder->record, start_ns - recorder->start_ns);
        sl_record_number(&recorder->record, (uint64_t)sl_os_resident_bytes());
        sl_record_number(&recorder->record, heap_bytes);
        sl_record_number(&recorder->record, own_bytes(recorder));
        sl_record_number(&recorder->record, (uint64_t)(sl_allocator_free_bytes() + 1));
        sl_recorder_emit(recorder, SL_TAG_MEMORY);
        recorder->resident_memory_ns += sl_os_monotonic_ns() - start_ns;
    }
    return sl_recorder_leave(recorder);
}
