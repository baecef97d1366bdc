#include "analysis/curves.h"

#include <math.h>

#include "analysis/gauges.h"
#include "util/containers.h"

static int compare_points(const void *left, const void *right)
{
    uint64_t left_ns = ((const sl_point *)left)->time_ns;
    uint64_t right_ns = ((const sl_point *)right)->time_ns;
    return (left_ns > right_ns) - (left_ns < right_ns);
}

void sl_points_sort(sl_vector *points)
{
    sl_vector_sort(points, compare_points);
}

sl_vector sl_gauge_read(const sl_recording *recording, const char *name)
{
    sl_vector points = SL_VECTOR_OF(sl_point);
    sl_gauges gauges = sl_gauges_new(recording);
    for (size_t i = 0; i < recording->cycles.count; i++) {
        const sl_cycle *cycle = sl_vector_at(&recording->cycles, i);
        for (sl_phase phase = SL_PHASE_START; phase <= SL_PHASE_SWEEP_END; phase++) {
            size_t first = gauges.next_change;
            sl_gauges_reach(&gauges, i, phase);
            for (size_t at = first; cycle->phase_ns[phase] && at < gauges.next_change; at++) {
                const sl_gauge_change *change = sl_vector_at(&recording->changes, at);
                if (strcmp(sl_name_at(recording, change->name), name) != 0)
                    continue;
                const sl_gauge_state *gauge = sl_entry(&gauges.states, &change->name);
                if (gauge->value > 0)
                    sl_append(&points, &(sl_point){cycle->phase_ns[phase], gauge->value});
            }
        }
    }
    sl_gauges_free(&gauges);
    return points;
}

/* The profiler's bytes in a reading, given the first note that is not before it. What the profiler
 * has freed by that note is still in a reading that is nearer to the one before. */
static double own_bytes_in(const sl_point *reading, const sl_memory_note *notes, size_t next)
{
    const sl_memory_note *after = &notes[next];
    const sl_memory_note *before = next > 0 ? after - 1 : after;
    bool is_nearer = fabs(reading->value - before->resident_bytes) <
                     fabs(reading->value - after->resident_bytes);
    return is_nearer ? fmax(before->own_bytes, after->own_bytes) : after->own_bytes;
}

sl_vector sl_resident_read(const sl_recording *recording, bool without_profiler)
{
    sl_vector points = sl_gauge_read(recording, "resident_bytes");
    SL_FOR_EACH (const sl_memory_note, note, &recording->memory_notes) {
        if (note->resident_bytes > 0)
            sl_append(&points, &(sl_point){note->wall_ns, note->resident_bytes});
    }
    sl_points_sort(&points);
    const sl_memory_note *notes = recording->memory_notes.items;
    size_t next = 0;
    SL_FOR_EACH (sl_point, point, &points) {
        while (next + 1 < recording->memory_notes.count && notes[next].wall_ns < point->time_ns)
            next++;
        if (without_profiler && recording->memory_notes.count > 0)
            point->value = fmax(point->value - own_bytes_in(point, notes, next), 0);
    }
    return points;
}

sl_levels sl_levels_of(const sl_vector *points, const sl_work_clock *clock)
{
    const sl_point *all = points->items;
    sl_levels levels = {{0}};
    for (size_t slice = 0, at = 0; points->count > 0 && slice <= SL_SLICES; slice++) {
        uint64_t time_ns = sl_work_wall_ns(clock, (double)slice);
        while (at + 1 < points->count && all[at + 1].time_ns <= time_ns)
            at++;
        levels.at[slice] = all[at].value;
    }
    return levels;
}

double sl_median_level(sl_levels levels)
{
    qsort(levels.at, SL_SLICES + 1, sizeof(double), sl_compare_doubles);
    return levels.at[SL_SLICES / 2];
}

sl_slices sl_lasting_rises(const sl_levels *levels)
{
    sl_slices rises;
    double floor = levels->at[SL_SLICES];
    for (size_t slice = SL_SLICES; slice-- > 0;) {
        rises.at[slice] = fmax(floor - levels->at[slice], 0);
        floor -= rises.at[slice];
    }
    return rises;
}
