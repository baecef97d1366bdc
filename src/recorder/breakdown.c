/* Writes the facts from which a reader works out what resident memory is made of. */
#include "base/allocator.h"
#include "base/block.h"
#include "base/mappings.h"
#include "recorder/recorder.h"
#include "recorder/resident_memory.h"

/* They are of the process, so that a forked child has its parent's. */
static uint64_t earlier[SL_FACTS];

/* Each piece gets one, so that it opens alone. A forked child that soon ends pays for none. */
bool sl_breakdown_begin(sl_recorder *recorder, bool is_needed)
{
    if (!sl_recorder_enter(recorder))
        return false;
    sl_breakdown_schedule *schedule = &recorder->breakdowns;
    uint64_t now_ns = sl_os_monotonic_ns();
    bool has_waited = now_ns - sl_greater_of(schedule->last_ns, recorder->start_ns) >= SL_SECOND_NS;
    bool has_changed =
        recorder->resident_memory.written.wall_ns + recorder->start_ns > schedule->last_ns;
    bool begins =
        is_needed ||
        (has_waited && ((has_changed && sl_recorder_can_afford(recorder, schedule->spent_ns)) ||
                        schedule->piece != recorder->rotation.number));
    schedule->start_ns = begins ? now_ns : schedule->start_ns;
    sl_recorder_leave(recorder);
    return begins;
}

static void ask_kernel(const sl_recorder *recorder, uint64_t facts[SL_FACTS])
{
    sl_mapping_sums sums = sl_mappings_sum(recorder->sink.inode);
    bool has_arenas = facts[SL_FACT_ALLOCATOR] != SL_ALLOCATOR_JEMALLOC;
    facts[SL_FACT_RESIDENT] = sums.total;
    facts[SL_FACT_FILES] = sums.bytes[SL_MAPPING_FILE];
    facts[SL_FACT_STACKS] = sums.bytes[SL_MAPPING_STACK];
    facts[SL_FACT_EXECUTABLE] = sums.bytes[SL_MAPPING_EXECUTABLE];
    facts[SL_FACT_RECORDING] = sums.bytes[SL_MAPPING_CHOSEN_FILE];
    facts[SL_FACT_THREAD_ARENAS] = has_arenas ? sums.bytes[SL_MAPPING_THREAD_ARENA] : 0;
    facts[SL_FACT_ARENAS] = sums.bytes[SL_MAPPING_MAIN_ARENA] + facts[SL_FACT_THREAD_ARENAS];
}

static void add_own(const sl_recorder *recorder, uint64_t facts[SL_FACTS])
{
    uint64_t all = sl_resident_memory_own_bytes(recorder);
    all -= sl_lesser_of(all, recorder->sink.counter_count * sizeof(sl_counter));
    facts[SL_FACT_OWN_MALLOC] = sl_lesser_of(sl_block_bytes_from_malloc(), all);
    facts[SL_FACT_OWN_PAGES] = all - facts[SL_FACT_OWN_MALLOC];
}

static void add_earlier(const sl_heap_census *census, uint64_t facts[SL_FACTS])
{
    if (census->is_first) {
        uint64_t used = facts[SL_FACT_MALLOC_USED];
        earlier[SL_FACT_EARLIER_USED] = used - sl_lesser_of(facts[SL_FACT_OWN_MALLOC], used);
        earlier[SL_FACT_EARLIER_REPORTED] =
            census->buffers + census->big_buffers + census->code + census->jit_data;
        earlier[SL_FACT_EARLIER_BIG_BUFFERS] = census->big_buffers;
    }
    for (sl_fact fact = SL_FACT_EARLIER_USED; fact < SL_FACTS; fact++)
        facts[fact] = earlier[fact];
}

/*  | wall time | each sl_fact | */
sl_status sl_breakdown_end(sl_recorder *recorder, const sl_heap_census *census)
{
    if (!SL_ENTER_IF(recorder, census && recorder->breakdowns.start_ns))
        return sl_recorder_refusal(recorder);
    sl_allocator_usage usage = sl_allocator_ask();
    uint64_t facts[SL_FACTS] = {[SL_FACT_ALLOCATOR] = usage.kind,
                                [SL_FACT_MALLOC_USED] = usage.used_bytes,
                                [SL_FACT_MALLOC_MAPPED] = usage.mapped_bytes,
                                [SL_FACT_HEAP] = census->heap,
                                [SL_FACT_LIVE] = census->live,
                                [SL_FACT_BUFFERS] = census->buffers,
                                [SL_FACT_BIG_BUFFERS] = census->big_buffers,
                                [SL_FACT_CODE] = census->code,
                                [SL_FACT_JIT_DATA] = census->jit_data,
                                [SL_FACT_UNTOUCHED] = census->untouched,
                                [SL_FACT_UNTOUCHED_NATIVE] = census->untouched_native,
                                [SL_FACT_IS_WHOLE] = census->is_whole,
                                [SL_FACT_IS_LAST] = census->is_last};
    ask_kernel(recorder, facts);
    add_own(recorder, facts);
    add_earlier(census, facts);
    sl_resident_memory_write(recorder);
    sl_breakdown_schedule *schedule = &recorder->breakdowns;
    uint64_t now_ns = sl_os_monotonic_ns();
    *schedule = (sl_breakdown_schedule){0, now_ns, schedule->spent_ns + now_ns - schedule->start_ns,
                                        recorder->rotation.number};
    if (facts[SL_FACT_RESIDENT]) {
        sl_record_number(&recorder->record, now_ns - recorder->start_ns);
        sl_recorder_emit_numbers(recorder, SL_TAG_BREAKDOWN, facts, SL_FACTS);
    }
    return sl_recorder_leave(recorder);
}
