/* What the formats with a track for each thread and process have in common. */
#ifndef SL_EXPORT_TRACKS_H
#define SL_EXPORT_TRACKS_H

#include "export/export.h"

enum {
    SL_TRACK_PARTS =
        SL_TIMELINE_SAMPLES | SL_TIMELINE_COLLECTIONS | SL_TIMELINE_CURVES | SL_TIMELINE_REQUESTS,
    SL_MEMORY_CURVES = SL_CURVE_NATIVE + 1,
};

extern const char *const sl_memory_curve_names[SL_MEMORY_CURVES];

/* A process's pid, unless an earlier one has that, as after an exec. */
uint32_t sl_track_pid(const sl_export *export, const sl_process *process);

/* Joins the slices from `*next` on that have one state and no gap, and moves `*next` past them. */
sl_slice sl_track_state_run(const sl_vector *slices, size_t *next);

/* Writes the members that say why a collection ran, and how long it paused. */
void sl_track_put_collection(sl_json_writer *json, const sl_export *export,
                             const sl_timed_collection *collection);

#endif
