#include "diagnosis/gc_workload.h"

#include <math.h>
#include <string.h>

#include "analysis/gauges.h"
#include "util/containers.h"

/* Generous prices, so that a program whose objects live long is promised too little. Ruby marks an
 * object three times before it is old, and Mono copies it. */
enum {
    AGEING_NS_PER_OBJECT = 200,
    COPYING_NS_PER_BYTE = 5,
};

enum {
    NOTABLE_NOT_OLD_OBJECTS = 50000,
};

/* A gauge that the runtime does not have is 0. */
static sl_gauge_state read_gauge(const sl_gauges *gauges, const char *name)
{
    SL_FOR_EACH (const sl_gauge_state, state, &gauges->states.entries) {
        if (strcmp(sl_name_at(gauges->recording, state->name), name) == 0)
            return *state;
    }
    return (sl_gauge_state){0};
}

static double rise_of(const sl_gauges *gauges, const char *name)
{
    sl_gauge_state state = read_gauge(gauges, name);
    return fmax(state.value - state.at_start, 0);
}

static bool is_named(const sl_recording *recording, sl_name_id name, const char *text)
{
    return name && strcmp(sl_name_at(recording, name), text) == 0;
}

/* A major collection that malloc had no part in comes as the heap grows, whatever the room. */
static bool is_for_room(const sl_recording *recording, const sl_cycle *cycle)
{
    if (cycle->is_full)
        return is_named(recording, cycle->reason, "oldmalloc") ||
               is_named(recording, cycle->reason, "malloc");
    return is_named(recording, cycle->reason, "newobj") ||
           is_named(recording, cycle->reason, "malloc") ||
           is_named(recording, cycle->reason, "nursery full");
}

/* A minor collection's pauses up to the end of its marking, if that is known. A major one's count
 * whole, since it also sweeps all that is old. The profiler's work comes after the marking. */
static double find_repeated_ns(const sl_recording *recording, size_t index)
{
    const sl_cycle *cycle = sl_vector_at(&recording->cycles, index);
    size_t end =
        index + 1 < recording->cycles.count ? cycle[1].first_pause : recording->pauses.count;
    double marked_ns = (double)cycle->phase_ns[SL_PHASE_MARK_END];
    double until_ns = cycle->is_full || marked_ns == 0 ? INFINITY : marked_ns;
    double sum_ns = 0;
    for (size_t i = cycle->first_pause; i < end; i++) {
        const sl_gc_pause *pause = sl_vector_at(&recording->pauses, i);
        double program_ns = (double)pause->duration_ns - (double)pause->own_ns;
        sum_ns += fmax(fmin(until_ns - (double)pause->start_ns, program_ns), 0);
    }
    return sum_ns;
}

typedef struct {
    double marking_ns;
    double ageing_ns;
    double timed_ns; /* of minor collections, whose CPU time is known too */
    double timed_cpu_ns;
} cost_sums;

static void add_cycle(sl_gc_workload *workload, cost_sums *sums, const sl_gauges *gauges,
                      size_t index)
{
    const sl_recording *recording = gauges->recording;
    const sl_cycle *cycle = sl_vector_at(&recording->cycles, index);
    workload->collections++;
    workload->for_slots += is_named(recording, cycle->reason, "newobj");
    workload->pause_ns += cycle->pause_ns;
    sums->marking_ns += find_repeated_ns(recording, index);
    sums->ageing_ns += AGEING_NS_PER_OBJECT * rise_of(gauges, "old_objects") +
                       COPYING_NS_PER_BYTE * rise_of(gauges, "heap_bytes");
}

/* Ruby reads its CPU time at the end of marking, and Mono at the end of its one pause. */
static void add_cpu_time(cost_sums *sums, sl_gauges *gauges, size_t index)
{
    const sl_cycle *cycle = sl_vector_at(&gauges->recording->cycles, index);
    sl_gauges_reach(gauges, index, SL_PHASE_MARK_END);
    double span_ns =
        (double)cycle->phase_ns[SL_PHASE_MARK_END] - (double)cycle->phase_ns[SL_PHASE_START];
    if (is_named(gauges->recording, cycle->reason, "nursery full")) {
        sl_gauges_reach(gauges, index, SL_PHASE_SWEEP_END);
        span_ns = cycle->pause_ns;
    }
    sums->timed_ns += fmax(span_ns, 0);
    sums->timed_cpu_ns += 1000 * (rise_of(gauges, "ru_utime") + rise_of(gauges, "ru_stime"));
}

static void add_shady(sl_gc_workload *workload, const sl_gauges *gauges, size_t index)
{
    const sl_recording *recording = gauges->recording;
    const sl_cycle *cycle = sl_vector_at(&recording->cycles, index);
    double not_old =
        read_gauge(gauges, "heap_marked_slots").value - read_gauge(gauges, "old_objects").value;
    sl_amount cost = {find_repeated_ns(recording, index), 1};
    if (is_named(recording, cycle->full_reason, "shady"))
        sl_amount_add(&workload->shady_majors, cost);
    if (cycle->is_full || not_old < NOTABLE_NOT_OLD_OBJECTS)
        return;
    sl_amount_add(&workload->long_minors, cost);
    workload->not_old += not_old;
}

static void read_blocks(sl_gc_workload *workload, const sl_recording *recording)
{
    double bytes = 0;
    double weighted_sizes = 0;
    SL_FOR_EACH (const sl_malloc_block, block, &recording->native.blocks) {
        if (block->is_native || block->is_carried)
            continue;
        bytes += block->gained_bytes;
        weighted_sizes += block->gained_bytes * block->size;
    }
    workload->malloc_bytes = fmax(bytes, 0) / fmax(workload->collections, 1);
    workload->block_bytes = weighted_sizes / fmax(bytes, 1);
}

sl_gc_workload sl_gc_workload_of(const sl_recording *recording)
{
    sl_gc_workload workload = {0};
    sl_gauges gauges = sl_gauges_new(recording);
    cost_sums sums = {0};
    double first_objects = 0;
    for (size_t i = 0; i < recording->cycles.count; i++) {
        const sl_cycle *cycle = sl_vector_at(&recording->cycles, i);
        if (cycle->is_closing)
            break;
        sl_gauges_reach(&gauges, i, SL_PHASE_START);
        if (i == 0)
            first_objects = read_gauge(&gauges, "total_allocated_objects").value;
        if (!cycle->is_full)
            add_cpu_time(&sums, &gauges, i);
        sl_gauges_reach(&gauges, i, SL_PHASE_SWEEP_END);
        add_shady(&workload, &gauges, i);
        if (is_for_room(recording, cycle))
            add_cycle(&workload, &sums, &gauges, i);
    }
    double count = fmax(workload.collections, 1);
    workload.cpu_share =
        sums.timed_cpu_ns > 0 ? fmin(sums.timed_cpu_ns / fmax(sums.timed_ns, 1), 1) : 1;
    workload.repeated_ns = sums.marking_ns * workload.cpu_share - sums.ageing_ns;
    workload.objects =
        (read_gauge(&gauges, "total_allocated_objects").value - first_objects) / count;
    read_blocks(&workload, recording);
    sl_gauges_free(&gauges);
    return workload;
}
