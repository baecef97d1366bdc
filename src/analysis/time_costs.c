#include "analysis/time_costs.h"

#include "util/containers.h"

sl_cost sl_collection_cost(const sl_cycle *cycle)
{
    uint64_t start_ns = cycle->phase_ns[SL_PHASE_START];
    return (sl_cost){.at = {.stack = cycle->stack, .thread = cycle->thread, .path = cycle->reason},
                     .amount = {cycle->pause_ns, 1},
                     .time = {start_ns, start_ns},
                     .part = cycle->is_full,
                     .part_value = cycle->is_full};
}

void sl_read_collections(const sl_cost_reader *reader)
{
    SL_FOR_EACH (const sl_cycle, cycle, &reader->recording->cycles) {
        sl_cost cost = sl_collection_cost(cycle);
        if (!cycle->is_closing)
            reader->take(reader, &cost);
    }
}

/* A sample ends at its time. Its steps are the microseconds that the file has. */
sl_cost sl_sample_cost(const sl_recording *recording, const sl_sample *sample)
{
    const sl_thread *thread = sl_table_entry(&recording->time.threads, sample->thread);
    double weight_ns = (double)sample->weight_ns;
    uint64_t start_ns = sample->time_ns - sl_lesser_of(sample->weight_ns, sample->time_ns);
    return (sl_cost){.at = {.stack = sample->stack, .thread = thread->name},
                     .amount = {weight_ns, sample->count},
                     .time = {start_ns, sample->time_ns},
                     .steps = weight_ns / 1000,
                     .part = sample->state + 1,
                     .part_value = weight_ns};
}

void sl_read_samples(const sl_cost_reader *reader)
{
    SL_FOR_EACH (const sl_sample, sample, &reader->recording->time.samples) {
        sl_cost cost = sl_sample_cost(reader->recording, sample);
        reader->take(reader, &cost);
    }
}

void sl_read_compilations(const sl_cost_reader *reader)
{
    SL_FOR_EACH (const sl_compilation, work, &reader->recording->time.compilations)
        reader->take(reader, &(sl_cost){.at.stack = work->stack,
                                        .amount = {work->duration_ns, work->methods},
                                        .time = {work->wall_ns, work->wall_ns}});
}

sl_cost sl_request_cost(const sl_request_group *group)
{
    return (sl_cost){.at = {.stack = group->stack, .thread = group->thread, .path = group->outer},
                     .amount = {group->cpu_ns, group->count},
                     .time = group->ends,
                     .steps = group->count};
}

void sl_read_requests(const sl_cost_reader *reader)
{
    SL_FOR_EACH (const sl_request_group, group, &reader->recording->requests) {
        sl_cost cost = sl_request_cost(group);
        reader->take(reader, &cost);
    }
}

void sl_read_loads(const sl_cost_reader *reader)
{
    SL_FOR_EACH (const sl_finished_load, load, &reader->recording->loads)
        reader->take(reader, &(sl_cost){.at = {.stack = load->stack, .thread = load->thread},
                                        .amount = {load->own_ns, 1},
                                        .time = load->time,
                                        .steps = load->own_ns / 1000});
}
