#include "html/tracks.h"

#include <math.h>

/* viewer/tracks.js has the same order. */
typedef enum {
    LIVE,
    ALLOCATED,
    RESIDENT,
    NATIVE,
    MINOR_PAUSE,
    MAJOR_PAUSE,
    TRACKS,
} track;

enum {
    POINTS = 512,
    SPANS_MAX = 4000, /* in all processes */
    SPANS_MIN = 100,  /* in each */
};

typedef struct {
    sl_range range;
    bool is_set[TRACKS][POINTS];
    sl_point points[TRACKS][POINTS];
} drawing;

static void plot(drawing *curves, track which, sl_point point)
{
    sl_range range = curves->range;
    double share = ((double)point.time_ns - (double)range.from_ns) /
                   ((double)(range.to_ns - range.from_ns) + 1);
    size_t place = (size_t)fmin(fmax(share * POINTS, 0), POINTS - 1);
    if (!curves->is_set[which][place] || point.value >= curves->points[which][place].value)
        curves->points[which][place] = point;
    curves->is_set[which][place] = true;
}

sl_grid sl_tracks_new(void)
{
    return sl_grid_new("tracks", "process track +time +value");
}

void sl_tracks_add(sl_grid *tracks, const sl_process *process, uint32_t index, sl_range range)
{
    static const sl_curve shown[] = {[LIVE] = SL_CURVE_LIVE,
                                     [ALLOCATED] = SL_CURVE_ALLOCATED,
                                     [RESIDENT] = SL_CURVE_RESIDENT,
                                     [NATIVE] = SL_CURVE_NATIVE};
    drawing *curves = sl_zeroed(1, sizeof *curves);
    curves->range = (sl_range){sl_lesser_of(range.from_ns, process->wall_ns),
                               sl_lesser_of(range.to_ns, process->wall_ns)};
    for (track which = 0; which < SL_COUNT_OF(shown); which++) {
        SL_FOR_EACH (const sl_point, point, &process->timeline.curves[shown[which]])
            plot(curves, which, *point);
    }
    SL_FOR_EACH (const sl_timed_collection, collection, &process->timeline.collections) {
        SL_FOR_EACH (const sl_gc_pause, pause, &collection->pauses)
            plot(curves, collection->full_reason ? MAJOR_PAUSE : MINOR_PAUSE,
                 (sl_point){pause->start_ns, (double)pause->duration_ns});
    }
    for (track which = 0; which < TRACKS; which++) {
        for (size_t place = 0; place < POINTS; place++) {
            sl_point point = curves->points[which][place];
            if (curves->is_set[which][place])
                sl_grid_add(tracks,
                            (double[]){index, which, (double)point.time_ns, round(point.value)});
        }
    }
    free(curves);
}

sl_grid sl_request_spans_new(void)
{
    return sl_grid_new("spans", "process lane label +start length");
}

void sl_request_spans_add(sl_grid *spans, sl_process *process, uint32_t index, size_t processes)
{
    sl_timeline_keep_requests(&process->timeline, sl_greater_of(SPANS_MAX / processes, SPANS_MIN));
    SL_FOR_EACH (const sl_timed_request, request, &process->timeline.requests)
        sl_grid_add(spans,
                    (double[]){index, request->lane, request->label, (double)request->time.from_ns,
                               (double)(request->time.to_ns - request->time.from_ns)});
}
