#include "analysis/gvl_costs.h"

#include <math.h>

#include "analysis/time_costs.h"
#include "util/containers.h"

/* Where a sample's stretch of time begins or ends. */
typedef struct {
    uint64_t time_ns;
    size_t sample;
    int step; /* 1 or -1 */
} edge;

static const sl_sample *sample_at(const sl_recording *recording, size_t index)
{
    return sl_vector_at(&recording->time.samples, index);
}

static bool holds_gvl(const sl_recording *recording, size_t index)
{
    return sample_at(recording, index)->state < SL_STATE_WAITING &&
           !*(const bool *)sl_vector_at(&recording->time.are_unlocked, index);
}

static int compare_edges(const void *left_edge, const void *right_edge)
{
    const edge *left = left_edge;
    const edge *right = right_edge;
    return (left->time_ns > right->time_ns) - (left->time_ns < right->time_ns);
}

static sl_vector list_edges(const sl_recording *recording)
{
    sl_vector edges = SL_VECTOR_OF(edge);
    for (size_t i = 0; i < recording->time.samples.count; i++) {
        const sl_sample *sample = sample_at(recording, i);
        if (sample->state != SL_STATE_WAITING && !holds_gvl(recording, i))
            continue;
        sl_range time = sl_sample_cost(recording, sample).time;
        sl_append(&edges, &(edge){time.from_ns, i, 1});
        sl_append(&edges, &(edge){time.to_ns, i, -1});
    }
    sl_vector_sort(&edges, compare_edges);
    return edges;
}

/* Each sample is taken for an independent draw, which overstates the error a little. */
static void take(const sl_cost_reader *reader, sl_cost cost, double wait_ns)
{
    cost.amount.size = round(wait_ns);
    cost.part = 0;
    cost.part_value = 0;
    cost.is_of_blocks = true;
    cost.variance = (sl_amount){wait_ns * wait_ns / fmax(cost.amount.count, 1), cost.amount.count};
    if (cost.amount.size > 0)
        reader->take(reader, &cost);
}

/* Samples that were merged can overlap in time, and their threads then share the blame. */
void sl_read_gvl_waits(const sl_cost_reader *reader)
{
    const sl_recording *recording = reader->recording;
    if (!recording->time.handover_stack)
        return;
    sl_vector edges = list_edges(recording);
    double *waits = sl_zeroed(recording->time.samples.count, sizeof *waits);
    double each_holder_ns = 0; /* so far */
    long waiters = 0;
    long holders = 0;
    uint64_t last_ns = 0;
    SL_FOR_EACH (const edge, next, &edges) {
        double wait_ns = (double)waiters * (double)(next->time_ns - last_ns);
        if (holders > 0)
            each_holder_ns += wait_ns / (double)holders;
        else
            take(reader,
                 (sl_cost){.at.stack = recording->time.handover_stack,
                           .time = {last_ns, next->time_ns},
                           .steps = (double)(next->time_ns - last_ns) / 1000},
                 wait_ns);
        last_ns = next->time_ns;
        *(holds_gvl(recording, next->sample) ? &holders : &waiters) += next->step;
        waits[next->sample] -= next->step * each_holder_ns;
    }
    for (size_t i = 0; i < recording->time.samples.count; i++) {
        if (holds_gvl(recording, i))
            take(reader, sl_sample_cost(recording, sample_at(recording, i)), waits[i]);
    }
    free(waits);
    sl_vector_free(&edges);
}

bool sl_hides_gvl_waits(const sl_recording *recording)
{
    static const char without_events[] = "ruby 3.1.";
    return recording->time.mode == SL_TIME_WALL && recording->time.threads.count > 1 &&
           strncmp(sl_recording_property(recording, "runtime", ""), without_events,
                   strlen(without_events)) == 0;
}
