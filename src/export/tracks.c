#include "export/tracks.h"

enum {
    BEYOND_PIDS = 1 << 22,
};

const char *const sl_memory_curve_names[SL_MEMORY_CURVES] = {[SL_CURVE_RESIDENT] =
                                                                 "Resident memory",
                                                             [SL_CURVE_HEAP] = "Heap pages",
                                                             [SL_CURVE_LIVE] = "Live heap",
                                                             [SL_CURVE_NATIVE] = "Native memory"};

uint32_t sl_track_pid(const sl_export *export, const sl_process *process)
{
    const sl_process *first = sl_profile_process(&export->profile, 0);
    for (const sl_process *earlier = first; earlier < process; earlier++) {
        if (earlier->pid == process->pid)
            return BEYOND_PIDS + (uint32_t)(process - first);
    }
    return process->pid;
}

sl_slice sl_track_state_run(const sl_vector *slices, size_t *next)
{
    const sl_slice *all = slices->items;
    sl_slice run = all[(*next)++];
    while (*next < slices->count && all[*next].state == run.state &&
           all[*next].start_ns == run.end_ns)
        run.end_ns = all[(*next)++].end_ns;
    return run;
}

void sl_track_put_collection(sl_json_writer *json, const sl_export *export,
                             const sl_timed_collection *collection)
{
    sl_json_text(json, "reason", sl_export_text(export, collection->cell.path));
    if (collection->full_reason)
        sl_json_text(json, "major_reason", sl_export_text(export, collection->full_reason));
    sl_json_text(json, "site", sl_export_text(export, collection->site));
    sl_json_text(json, "thread", sl_export_text(export, collection->cell.thread_name));
    sl_json_amount(json, "pause_ns", collection->pause_ns);
}
