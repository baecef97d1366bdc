#include "analysis/time_profile.h"

#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"

void sl_time_figures_add(sl_time_figures *sum, const sl_time_figures *figures)
{
    sum->samples += figures->samples;
    sum->self_ns += figures->self_ns;
    sum->total_ns += figures->total_ns;
    for (size_t state = 0; state < SL_THREAD_STATES; state++)
        sum->state_ns[state] += figures->state_ns[state];
}

sl_time_figures sl_time_figures_of(const sl_sample *sample)
{
    double weight_ns = (double)sample->weight_ns;
    sl_time_figures figures = {sample->count, weight_ns, weight_ns, {0}};
    figures.state_ns[sample->state] = weight_ns;
    return figures;
}

bool sl_thread_is_wanted(const sl_recording *recording, sl_name_id thread, const char *only_thread)
{
    return !only_thread || strcmp(sl_name_at(recording, thread), only_thread) == 0;
}

sl_time_profile sl_time_profile_new(void)
{
    return (sl_time_profile){.labels = sl_labels_new(),
                             .threads = SL_VECTOR_OF(sl_timed_thread),
                             .timeline = SL_VECTOR_OF(sl_sample),
                             .compilations = SL_VECTOR_OF(sl_timed_compilation)};
}

void sl_time_profile_free(sl_time_profile *time)
{
    sl_labels_free(&time->labels);
    sl_vector_free(&time->threads);
    sl_vector_free(&time->timeline);
    sl_vector_free(&time->compilations);
}

/* Returns, by each thread's id, its place among those that are wanted, from 1, or else 0. */
static size_t *add_threads(sl_time_profile *time, const sl_recording *recording)
{
    const sl_table *threads = &recording->time.threads;
    size_t *places = sl_zeroed(threads->count + 1, sizeof *places);
    for (uint32_t id = 1; id <= threads->count; id++) {
        const sl_thread *life = sl_table_entry(threads, id);
        if (!sl_thread_is_wanted(recording, life->name, time->only_thread))
            continue;
        sl_timed_thread thread = {
            recording->pid, sl_labels_intern(&time->labels, sl_name_at(recording, life->name)),
            .life = *life};
        sl_need(sl_vector_push(&time->threads, &thread));
        places[id] = time->threads.count;
    }
    return places;
}

static void add_samples(sl_time_profile *time, const sl_recording *recording, const size_t *places)
{
    sl_labeller stacks = {0};
    if (time->keeps_timeline)
        stacks = sl_labeller_new(&time->labels, recording, SL_KEY_STACK, false);
    for (size_t i = 0; i < recording->time.samples.count; i++) {
        sl_sample sample = *(sl_sample *)sl_vector_at(&recording->time.samples, i);
        if (!places[sample.thread])
            continue;
        sample.thread = (uint32_t)(places[sample.thread] - 1);
        sl_timed_thread *thread = sl_vector_at(&time->threads, sample.thread);
        sl_time_figures figures = sl_time_figures_of(&sample);
        sl_time_figures_add(&thread->figures, &figures);
        sl_time_figures_add(&time->all, &figures);
        if (time->keeps_timeline) {
            sample.stack = sl_labeller_label(&stacks, &(sl_origin){.stack = sample.stack});
            sl_need(sl_vector_push(&time->timeline, &sample));
        }
    }
    sl_labeller_free(&stacks);
}

static void add_compilations(sl_time_profile *time, const sl_recording *recording)
{
    for (size_t i = 0; i < recording->time.compilations.count; i++) {
        const sl_compilation *work = sl_vector_at(&recording->time.compilations, i);
        time->jit.methods += work->methods;
        time->jit.duration_ns += work->duration_ns;
        if (time->keeps_timeline)
            sl_need(sl_vector_push(&time->compilations,
                                   &(sl_timed_compilation){recording->pid, *work}));
    }
}

void sl_time_profile_add(sl_time_profile *time, const sl_recording *recording)
{
    time->has_mode[recording->time.mode] = true;
    if (recording->time.mode != SL_TIME_OFF) {
        time->hz = recording->time.hz;
        time->has_allocation_hooks |= recording->interval > 0;
    }
    size_t *places = add_threads(time, recording);
    add_samples(time, recording, places);
    free(places);
    add_compilations(time, recording);
}

const char *sl_time_profile_mode(const sl_time_profile *time)
{
    if (time->has_mode[SL_TIME_CPU])
        return time->has_mode[SL_TIME_WALL] ? "cpu and wall" : "cpu";
    return time->has_mode[SL_TIME_WALL] ? "wall" : "off";
}
