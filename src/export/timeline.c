#include "export/timeline.h"

#include "analysis/census.h"
#include "base/compiler.h"
#include "util/alloc.h"

enum {
    SLACK_PERIODS = 5,
    BEYOND_PIDS = 1 << 22,
};

const char *const sl_memory_gauge_names[SL_MEMORY_GAUGES] = {"Resident memory", "Heap pages",
                                                             "Live heap"};

const char *const sl_thread_state_names[SL_THREAD_STATES] = {[SL_STATE_RUNNING] = "running",
                                                             [SL_STATE_GC] = "GC",
                                                             [SL_STATE_PROFILER] = "Slotlight",
                                                             [SL_STATE_WAITING] = "GVL wait",
                                                             [SL_STATE_BLOCKED] = "blocked"};

sl_timeline sl_timeline_new(void)
{
    return (sl_timeline){SL_VECTOR_OF(sl_process_track), SL_VECTOR_OF(sl_vector)};
}

void sl_timeline_free(sl_timeline *timeline)
{
    for (size_t i = 0; i < timeline->processes.count; i++) {
        sl_process_track *track = sl_vector_at(&timeline->processes, i);
        for (sl_memory_gauge gauge = 0; gauge < SL_MEMORY_GAUGES; gauge++)
            sl_vector_free(&track->memory[gauge]);
    }
    for (size_t i = 0; i < timeline->threads.count; i++)
        sl_vector_free(sl_vector_at(&timeline->threads, i));
    sl_vector_free(&timeline->processes);
    sl_vector_free(&timeline->threads);
}

/* A sample ends at its time. But CPU time is a little less than the time between two samples, and a
 * gap after each would cut every call into shreds. So a slice may come `slack_ns` early. */
static void add_slice(sl_vector *slices, const sl_sample *sample, uint32_t stack, uint64_t slack_ns)
{
    sl_slice *last = slices->count ? sl_vector_at(slices, slices->count - 1) : NULL;
    uint64_t start_ns =
        sample->time_ns > sample->weight_ns ? sample->time_ns - sample->weight_ns : 0;
    if (last && start_ns <= last->end_ns + slack_ns)
        start_ns = last->end_ns;
    sl_slice slice = {stack, sample->state, start_ns, start_ns + sample->weight_ns};
    if (last && last->end_ns == start_ns && last->stack == stack && last->state == slice.state)
        last->end_ns = slice.end_ns;
    else if (sample->weight_ns > 0)
        sl_need(sl_vector_push(slices, &slice));
}

static void add_slices(sl_timeline *timeline, sl_importer *importer)
{
    const sl_time_record *time = &importer->recording->time;
    uint64_t slack_ns = time->hz ? SLACK_PERIODS * SL_SECOND_NS / time->hz : 0;
    for (size_t i = 0; i < time->samples.count; i++) {
        const sl_sample *sample = sl_vector_at(&time->samples, i);
        uint32_t thread = sl_importer_sampled_thread(importer, sample);
        add_slice(sl_vector_at(&timeline->threads, thread - 1), sample,
                  sl_importer_stack(importer, sample->stack), slack_ns);
    }
}

/* Returns the main thread. One that was never sampled is there too, with no slices. */
static uint32_t add_threads(sl_timeline *timeline, sl_importer *importer)
{
    const sl_recording *recording = importer->recording;
    const sl_vector *threads = &importer->set->threads;
    uint32_t main_thread = (uint32_t)timeline->threads.count + 1;
    for (uint32_t id = 1; id <= recording->time.threads.count; id++) {
        const sl_thread *thread = sl_table_entry(&recording->time.threads, id);
        uint32_t ours = sl_importer_thread(importer, thread->name);
        if (thread->native_id == recording->pid)
            main_thread = ours;
    }
    if (threads->count < main_thread) {
        const sl_cycle *first = recording->cycles.items;
        sl_importer_thread(importer, recording->cycles.count ? first->thread : 0);
    }
    while (timeline->threads.count < threads->count)
        sl_need(sl_vector_push(&timeline->threads, &SL_VECTOR_OF(sl_slice)));
    return main_thread;
}

static void add_change(void *points, const sl_event *event)
{
    const sl_vector *live = points;
    size_t point = event->collection ? event->collection - 1 : 0;
    if (point < live->count)
        ((sl_memory_point *)sl_vector_at(live, point))->bytes += sl_event_change(event).bytes;
}

static void add_live_bytes(sl_vector *live, const sl_recording *recording)
{
    sl_memory_point *points = sl_need(sl_vector_extend(live, recording->collections.count));
    sl_recording_replay(recording, add_change, live);
    double bytes = 0;
    for (size_t i = 0; i < live->count; i++) {
        const sl_collection *collection = sl_vector_at(&recording->collections, i);
        bytes += points[i].bytes;
        points[i] = (sl_memory_point){collection->wall_ns, bytes};
    }
}

static void add_point(sl_vector *points, uint64_t time_ns, double bytes)
{
    if (bytes > 0)
        sl_need(sl_vector_push(points, &(sl_memory_point){time_ns, bytes}));
}

static void add_memory(sl_process_track *track, const sl_recording *recording)
{
    for (sl_memory_gauge gauge = 0; gauge < SL_MEMORY_GAUGES; gauge++)
        track->memory[gauge] = SL_VECTOR_OF(sl_memory_point);
    for (size_t i = 0; i < recording->memory_notes.count; i++) {
        const sl_memory_note *note = sl_vector_at(&recording->memory_notes, i);
        add_point(&track->memory[SL_GAUGE_RESIDENT], note->wall_ns, note->resident_bytes);
        add_point(&track->memory[SL_GAUGE_HEAP], note->wall_ns, note->heap_bytes);
    }
    if (recording->interval > 0)
        add_live_bytes(&track->memory[SL_GAUGE_LIVE], recording);
}

void sl_timeline_add(sl_timeline *timeline, sl_importer *importer, const sl_gc_profile *gc,
                     bool wants_samples)
{
    sl_process_track track = {.id = importer->recording->pid, .cycles_end = gc->timeline.count};
    for (size_t i = 0; i < timeline->processes.count; i++) {
        const sl_process_track *earlier = sl_timeline_process(timeline, i);
        track.first_cycle = earlier->cycles_end;
        if (earlier->id == track.id)
            track.id = BEYOND_PIDS + importer->process;
    }
    track.main_thread = add_threads(timeline, importer);
    if (wants_samples)
        add_slices(timeline, importer);
    add_memory(&track, importer->recording);
    sl_need(sl_vector_push(&timeline->processes, &track));
}

uint64_t sl_timeline_cycle_end(const sl_process_track *track, const sl_gc_profile *gc, size_t cycle)
{
    const sl_gc_entry *entry = sl_vector_at(&gc->timeline, cycle);
    const uint64_t *phase_ns = entry->cycle.phase_ns;
    uint64_t end_ns = sl_greater_of(phase_ns[SL_PHASE_MARK_END], phase_ns[SL_PHASE_SWEEP_END]);
    if (entry->pause_count > 0) {
        const sl_gc_pause *last =
            sl_vector_at(&gc->pauses, entry->first_pause + entry->pause_count - 1);
        end_ns = sl_greater_of(end_ns, last->start_ns + last->duration_ns);
    }
    if (cycle + 1 < track->cycles_end && entry[1].cycle.phase_ns[SL_PHASE_START] < end_ns)
        end_ns = entry[1].cycle.phase_ns[SL_PHASE_START];
    return sl_greater_of(end_ns, phase_ns[SL_PHASE_START]);
}

sl_slice sl_timeline_state_run(const sl_vector *slices, size_t *next)
{
    const sl_slice *all = slices->items;
    sl_slice run = all[(*next)++];
    while (*next < slices->count && all[*next].state == run.state &&
           all[*next].start_ns == run.end_ns)
        run.end_ns = all[(*next)++].end_ns;
    return run;
}
