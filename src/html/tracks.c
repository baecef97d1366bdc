#include "html/tracks.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/census.h"
#include "analysis/gauges.h"
#include "html/ledger.h"
#include "util/alloc.h"

/* viewer/tracks.js has the same order. */
typedef enum {
    LIVE,
    ALLOCATED, /* since the start */
    RESIDENT,
    MINOR_PAUSE,
    MAJOR_PAUSE,
    COUNTED, /* the last collection of each period, whose value is that period */
    TRACKS,
} track;

enum {
    POINTS = 2 * SL_PERIODS,
};

typedef struct {
    bool is_set;
    uint64_t time_ns;
    double value;
} point;

typedef struct {
    const sl_recording *recording;
    point points[TRACKS][POINTS];
} drawing;

static void plot(drawing *curves, track which, uint64_t time_ns, double value)
{
    uint64_t duration_ns = curves->recording->wall_ns;
    size_t place = (size_t)((double)time_ns / ((double)duration_ns + 1) * POINTS);
    point *own = &curves->points[which][time_ns < duration_ns ? place % POINTS : POINTS - 1];
    if (!own->is_set || value >= own->value)
        *own = (point){true, time_ns, value};
}

typedef struct {
    double live;
    double allocated;
} change;

static void add_to_collection(void *changes, const sl_event *event)
{
    ((change *)changes)[event->collection].live += sl_event_change(event).bytes;
    ((change *)changes)[event->collection].allocated += sl_event_allocation(event).bytes;
}

static void plot_objects(drawing *curves)
{
    const sl_recording *recording = curves->recording;
    size_t count = recording->collections.count;
    change *changes = sl_zeroed(count + 2, sizeof *changes);
    sl_recording_replay(recording, add_to_collection, changes);
    change sum = changes[0];
    for (size_t i = 0; i < count; i++) {
        uint64_t time_ns = ((const sl_collection *)recording->collections.items)[i].wall_ns;
        sum.live += changes[i + 1].live;
        sum.allocated += changes[i + 1].allocated;
        plot(curves, LIVE, time_ns, sum.live);
        plot(curves, ALLOCATED, time_ns, sum.allocated);
        plot(curves, COUNTED, time_ns, sl_period_of(time_ns, recording->wall_ns));
    }
    plot(curves, ALLOCATED, recording->wall_ns, sum.allocated + changes[count + 1].allocated);
    free(changes);
}

static void plot_resident(drawing *curves, const sl_gauges *gauges, uint64_t time_ns)
{
    for (size_t i = 0; time_ns && i < gauges->states.count; i++) {
        const sl_gauge_state *gauge = sl_gauges_at(gauges, i);
        if (strcmp(sl_name_at(curves->recording, gauge->name), "resident_bytes") == 0)
            plot(curves, RESIDENT, time_ns, gauge->value);
    }
}

static void plot_collections(drawing *curves)
{
    const sl_recording *recording = curves->recording;
    const sl_cycle *cycles = recording->cycles.items;
    sl_gauges gauges = sl_gauges_new(recording);
    for (size_t i = 0; i < recording->cycles.count; i++) {
        for (sl_phase phase = SL_PHASE_START; phase <= SL_PHASE_SWEEP_END; phase++) {
            sl_gauges_reach(&gauges, i, phase);
            plot_resident(curves, &gauges, cycles[i].phase_ns[phase]);
        }
        size_t end =
            i + 1 < recording->cycles.count ? cycles[i + 1].first_pause : recording->pauses.count;
        for (size_t at = cycles[i].first_pause; at < end && !cycles[i].is_closing; at++) {
            const sl_gc_pause *pause = sl_vector_at(&recording->pauses, at);
            plot(curves, cycles[i].is_full ? MAJOR_PAUSE : MINOR_PAUSE, pause->start_ns,
                 (double)pause->duration_ns);
        }
    }
    sl_gauges_free(&gauges);
    for (size_t i = 0; i < recording->memory_notes.count; i++) {
        const sl_memory_note *note = sl_vector_at(&recording->memory_notes, i);
        plot(curves, RESIDENT, note->wall_ns, note->resident_bytes);
    }
}

sl_grid sl_tracks_new(void)
{
    return sl_grid_new("tracks", "process track +time +value");
}

void sl_tracks_add(sl_grid *tracks, const sl_recording *recording, uint32_t process)
{
    drawing *curves = sl_zeroed(1, sizeof *curves);
    curves->recording = recording;
    if (recording->interval > 0)
        plot_objects(curves);
    plot_collections(curves);
    for (track which = 0; which < TRACKS; which++) {
        for (const point *own = curves->points[which]; own < curves->points[which] + POINTS;
             own++) {
            if (own->is_set)
                sl_grid_add(tracks, (double[]){process, which, (double)own->time_ns, own->value});
        }
    }
    free(curves);
}
