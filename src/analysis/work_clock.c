#include "analysis/work_clock.h"

#include <math.h>

#include "analysis/loading.h"
#include "util/containers.h"

/* A file's code has returned if this share of the work since it began came after it. One that has
 * not is the program, which a binstub runs under `load`. */
static const double later_share = 0.1;
/* Slower allocation is no sign of CPU time. A busy process allocates many times as fast. */
static const double trickle_bytes_per_ns = 0.002;

typedef struct {
    sl_range time;
    uint64_t load;
} birth_key;

typedef struct {
    birth_key key;
    double objects;
    double bytes;
} births;

typedef struct {
    sl_range time;
    double bytes;
} period;

typedef struct {
    sl_range time;
    double cpu_ns;
} cpu_span;

typedef struct {
    const sl_recording *recording;
    double step_ns;
    uint32_t *loads; /* by stack */
    uint32_t load_count;
    sl_table births;
    sl_vector cpu_spans;
    double busy_ns[SL_WORK_STEPS];
} activity;

/* The part of a step that a range has, in nanoseconds. */
static double overlap(const activity *run, size_t step, sl_range time)
{
    return fmax(fmin((double)time.to_ns, (double)(step + 1) * run->step_ns) -
                    fmax((double)time.from_ns, (double)step * run->step_ns),
                0);
}

static size_t step_of(double step_ns, uint64_t wall_ns)
{
    return (size_t)fmin((double)wall_ns / step_ns, SL_WORK_STEPS - 1);
}

static double sum(const activity *run, const double *steps, sl_range time)
{
    double total = 0;
    for (size_t step = step_of(run->step_ns, time.from_ns);
         step <= step_of(run->step_ns, time.to_ns); step++)
        total += steps[step] * overlap(run, step, time) / run->step_ns;
    return total;
}

static void spread(const activity *run, double *steps, sl_range time, double amount)
{
    for (size_t step = step_of(run->step_ns, time.from_ns);
         time.from_ns < time.to_ns && step <= step_of(run->step_ns, time.to_ns); step++)
        steps[step] += amount * overlap(run, step, time) / (double)(time.to_ns - time.from_ns);
}

/* ---- When it was busy ---- */

static void note_births(void *context, const sl_event *event)
{
    activity *run = context;
    if (event->kind != SL_EVENT_ALLOCATED || event->objects == 0)
        return;
    const sl_origin *origin = sl_vector_at(&run->recording->origins, event->origin);
    birth_key key = {sl_event_time(run->recording, event), run->loads[origin->stack]};
    births *some = sl_entry(&run->births, &key);
    some->objects += event->objects;
    some->bytes += event->allocated_bytes;
}

static void add_allocation(activity *run, sl_work_measure measure)
{
    sl_table periods = SL_TABLE_OF(period, sl_range);
    SL_FOR_EACH (const births, some, &run->births.entries)
        ((period *)sl_entry(&periods, &some->key.time))->bytes += some->bytes;
    SL_FOR_EACH (const period, one, &periods.entries) {
        double busy_ns = fmin((double)(one->time.to_ns - one->time.from_ns), SL_TIMING_ERROR_NS);
        if (measure == SL_WORK_BY_ACTIVITY || one->bytes >= trickle_bytes_per_ns * busy_ns)
            spread(run, run->busy_ns, one->time, busy_ns);
    }
    sl_table_free(&periods);
}

static bool is_cpu_time(const sl_recording *recording, const sl_gauge_change *change)
{
    const char *name = sl_name_at(recording, change->name);
    return strcmp(name, "ru_utime") == 0 || strcmp(name, "ru_stime") == 0;
}

/* Whether collections came so often that the CPU time is known more exactly than objects' times. */
static bool has_dense_cycles(const sl_recording *recording)
{
    uint64_t last_ns = 0;
    SL_FOR_EACH (const sl_cycle, cycle, &recording->cycles) {
        if (cycle->phase_ns[SL_PHASE_START] > last_ns + SL_TIMING_ERROR_NS)
            return false;
        last_ns = cycle->phase_ns[SL_PHASE_START];
    }
    return recording->changes.count > 0 && recording->wall_ns <= last_ns + SL_TIMING_ERROR_NS;
}

/* CPU time adds what allocation does not account for. */
static void add_cpu_time(activity *run, sl_range time, double cpu_ns)
{
    spread(run, run->busy_ns, time, fmax(cpu_ns - sum(run, run->busy_ns, time), 0));
}

/* The CPU time is known at each phase of a collection. */
static sl_vector list_cpu_spans(const sl_recording *recording)
{
    sl_vector spans = SL_VECTOR_OF(cpu_span);
    if (recording->cycles.count == 0)
        return spans;
    const sl_cycle *cycle = recording->cycles.items;
    const sl_cycle *last = cycle + recording->cycles.count - 1;
    cpu_span span = {{0, 0}, 0};
    for (size_t i = 0; i < recording->changes.count; i++) {
        const sl_gauge_change *change = sl_vector_at(&recording->changes, i);
        while (cycle < last && cycle[1].first_change <= i)
            cycle++;
        if (!is_cpu_time(recording, change))
            continue;
        if (cycle->phase_ns[change->phase] > span.time.to_ns) {
            sl_append(&spans, &span);
            span = (cpu_span){{span.time.to_ns, cycle->phase_ns[change->phase]}, 0};
        }
        span.cpu_ns += change->change * 1000;
    }
    sl_append(&spans, &span);
    return spans;
}

static void copy_share(const activity *run, double *steps, sl_range time, double share)
{
    for (size_t step = step_of(run->step_ns, time.from_ns);
         step <= step_of(run->step_ns, time.to_ns); step++)
        steps[step] += share * run->busy_ns[step] * overlap(run, step, time) / run->step_ns;
}

/* After the last collection, it is taken to have had the same share of a core as before. */
static void limit_to_cpu_time(activity *run)
{
    double *limited = sl_zeroed(SL_WORK_STEPS, sizeof *limited);
    sl_range known = {0, 0};
    SL_FOR_EACH (const cpu_span, span, &run->cpu_spans) {
        double busy_ns = fmax(sum(run, run->busy_ns, span->time), 1);
        copy_share(run, limited, span->time, fmin(span->cpu_ns / busy_ns, 1));
        known.to_ns = span->time.to_ns;
    }
    double busy_ns = sum(run, run->busy_ns, known);
    copy_share(run, limited, (sl_range){known.to_ns, UINT64_MAX},
               busy_ns > 0 ? sum(run, limited, SL_ALL_TIME) / busy_ns : 1);
    memcpy(run->busy_ns, limited, sizeof run->busy_ns);
    free(limited);
}

/* After the last collection no CPU time is known, and C code may be at work and make no objects. */
static void add_last_mallocs(activity *run)
{
    const sl_vector *cycles = &run->recording->cycles;
    const sl_cycle *last = cycles->count ? sl_vector_at(cycles, cycles->count - 1) : NULL;
    sl_vector births_ns = SL_VECTOR_OF(double);
    SL_FOR_EACH (const sl_malloc_block, block, &run->recording->native.blocks) {
        if (!last || block->life.from_ns > last->phase_ns[SL_PHASE_START])
            sl_append(&births_ns, &(double){(double)block->life.from_ns});
    }
    sl_vector_sort(&births_ns, sl_compare_doubles);
    const double *times = births_ns.items;
    for (size_t i = 1; i < births_ns.count; i++) {
        double gap_ns = fmin(times[i] - times[i - 1], SL_TIMING_ERROR_NS);
        add_cpu_time(run, (sl_range){(uint64_t)(times[i] - gap_ns), (uint64_t)times[i]}, gap_ns);
    }
    sl_vector_free(&births_ns);
}

static void leave_out(activity *run, sl_range time)
{
    for (size_t step = step_of(run->step_ns, time.from_ns);
         step <= step_of(run->step_ns, time.to_ns); step++)
        run->busy_ns[step] *= 1 - overlap(run, step, time) / run->step_ns;
}

static void leave_out_own_collections(activity *run)
{
    const sl_recording *recording = run->recording;
    size_t left = recording->cycles.count;
    SL_FOR_EACH (const sl_cycle, cycle, &recording->cycles) {
        bool is_last = --left == 0 && recording->ending == SL_ENDING_COMPLETE;
        if (cycle->is_closing)
            leave_out(run, (sl_range){cycle->phase_ns[SL_PHASE_START],
                                      is_last ? UINT64_MAX : cycle->phase_ns[SL_PHASE_SWEEP_END]});
    }
}

static void find_busy_time(activity *run, sl_work_measure measure)
{
    memset(run->busy_ns, 0, sizeof run->busy_ns);
    /* Where the CPU time will do alone, waiting for a core does not pass for work. */
    if (!has_dense_cycles(run->recording))
        add_allocation(run, measure);
    SL_FOR_EACH (const cpu_span, span, &run->cpu_spans)
        add_cpu_time(run, span->time, span->cpu_ns);
    add_last_mallocs(run);
    for (size_t step = 0; step < SL_WORK_STEPS; step++)
        run->busy_ns[step] = fmin(run->busy_ns[step], run->step_ns);
    if (measure == SL_WORK_BY_CPU_TIME)
        limit_to_cpu_time(run);
    leave_out_own_collections(run);
}

/* ---- When it was loading ---- */

/* Returns whether each load has returned. The caller frees the array. */
static bool *find_returned(const activity *run, uint32_t load_count)
{
    sl_range *spans = sl_zeroed(load_count, sizeof *spans);
    uint64_t end_ns = 0;
    SL_FOR_EACH (const births, some, &run->births.entries) {
        sl_range *span = &spans[some->key.load];
        sl_range time = some->key.time;
        span->from_ns = span->to_ns ? sl_lesser_of(span->from_ns, time.from_ns) : time.from_ns;
        span->to_ns = sl_greater_of(span->to_ns, time.to_ns);
        end_ns = sl_greater_of(end_ns, time.to_ns);
    }
    bool *has_returned = sl_zeroed(load_count, sizeof *has_returned);
    has_returned[SL_IN_LOADER] = true;
    for (uint32_t load = SL_FIRST_LOAD; load < load_count; load++) {
        double later_ns = sum(run, run->busy_ns, (sl_range){spans[load].to_ns, end_ns});
        has_returned[load] = later_ns > later_share * sum(run, run->busy_ns,
                                                          (sl_range){spans[load].from_ns, end_ns});
    }
    free(spans);
    return has_returned;
}

/* A step is loading as far as its objects are. */
static void leave_out_loading(activity *run, const bool *has_returned)
{
    double(*objects)[SL_WORK_STEPS] = sl_zeroed(2, sizeof *objects);
    SL_FOR_EACH (const births, some, &run->births.entries)
        spread(run, objects[has_returned[some->key.load]], some->key.time, some->objects);
    for (size_t step = 0; step < SL_WORK_STEPS; step++) {
        if (objects[true][step] > 0)
            run->busy_ns[step] *=
                objects[false][step] / (objects[false][step] + objects[true][step]);
    }
    free(objects);
}

static void mark_loading(const activity *run, const bool *has_returned, sl_work_clock *clock)
{
    for (size_t stack = 0; stack < run->recording->stacks.count; stack++)
        clock->is_stack_loading[stack] = has_returned[run->loads[stack]];
    bool *next = clock->is_loading;
    SL_FOR_EACH (const sl_origin, origin, &run->recording->origins)
        *next++ = clock->is_stack_loading[origin->stack];
}

/* ---- The clock ---- */

static sl_work_clock make_clock(activity *run, sl_work_measure measure, uint64_t loaded_ns)
{
    const sl_recording *recording = run->recording;
    find_busy_time(run, measure);
    double busy_ns = sum(run, run->busy_ns, SL_ALL_TIME);
    bool *has_returned = find_returned(run, run->load_count);
    leave_out_loading(run, has_returned);
    /* A parent of workers mostly waits for them. One that goes on working has only run a command.
     */
    sl_range later = {loaded_ns, recording->wall_ns};
    if (sum(run, run->busy_ns, later) > (double)(later.to_ns - later.from_ns) / 2)
        loaded_ns = 0;
    leave_out(run, (sl_range){0, loaded_ns});
    sl_work_clock clock = {.is_loading = sl_zeroed(recording->origins.count, sizeof(bool)),
                           loaded_ns,
                           sl_zeroed(recording->stacks.count, sizeof(bool)),
                           run->step_ns,
                           sl_zeroed(SL_WORK_STEPS + 1, sizeof(double))};
    for (size_t step = 0; step < SL_WORK_STEPS; step++)
        clock.work_by_step[step + 1] = clock.work_ns += run->busy_ns[step];
    clock.loading_ns = fmax(busy_ns - clock.work_ns, 0);
    mark_loading(run, has_returned, &clock);
    free(has_returned);
    return clock;
}

void sl_work_clocks_new(const sl_recording *recording, uint64_t loaded_ns,
                        sl_work_clock clocks[SL_WORK_MEASURES])
{
    activity *run = sl_zeroed(1, sizeof *run);
    run->recording = recording;
    run->step_ns = fmax((double)recording->wall_ns / SL_WORK_STEPS, 1);
    run->loads = sl_number_loads(recording, &run->load_count);
    run->births = SL_TABLE_OF(births, birth_key);
    run->cpu_spans = list_cpu_spans(recording);
    sl_recording_replay(recording, note_births, run);
    clocks[SL_WORK_BY_ACTIVITY] = make_clock(run, SL_WORK_BY_ACTIVITY, loaded_ns);
    /* Both must agree on whether it is a parent of workers. */
    clocks[SL_WORK_BY_CPU_TIME] =
        make_clock(run, SL_WORK_BY_CPU_TIME, clocks[SL_WORK_BY_ACTIVITY].loaded_ns);
    sl_vector_free(&run->cpu_spans);
    sl_table_free(&run->births);
    free(run->loads);
    free(run);
}

void sl_work_clock_free(sl_work_clock *clock)
{
    free(clock->is_loading);
    free(clock->is_stack_loading);
    free(clock->work_by_step);
}

double sl_work_position(const sl_work_clock *clock, uint64_t wall_ns)
{
    size_t step = step_of(clock->step_ns, wall_ns);
    const double *work = &clock->work_by_step[step];
    double within = fmin((double)wall_ns / clock->step_ns - (double)step, 1);
    return clock->work_ns > 0
               ? (work[0] + (work[1] - work[0]) * within) / clock->work_ns * SL_SLICES
               : 0;
}

uint64_t sl_work_wall_ns(const sl_work_clock *clock, double position)
{
    double work_ns = fmin(position / SL_SLICES, 1) * clock->work_ns;
    size_t step = 0;
    while (step < SL_WORK_STEPS &&
           (clock->work_by_step[step] < work_ns || !clock->work_by_step[step + 1]))
        step++;
    return (uint64_t)fmin((double)step * clock->step_ns, 9e18);
}
