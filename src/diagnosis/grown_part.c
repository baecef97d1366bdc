#include "diagnosis/grown_part.h"

#include "analysis/resident_history.h"

static const char *const clauses[SL_RESIDENT_PARTS] = {
    [SL_RESIDENT_FILES] = "most of that is mapped files",
    [SL_RESIDENT_CODE] = "most of that is compiled code",
    [SL_RESIDENT_JIT] = "most of that is the JIT's",
    [SL_RESIDENT_STACKS] = "most of that is the stacks of threads or fibers",
    [SL_RESIDENT_OTHER] = "most of that is other mappings, taken from the kernel without malloc",
};

const char *sl_describe_grown_part(const sl_recording *recording, sl_range time, double bytes)
{
    sl_resident_history history = sl_resident_history_of(recording, time);
    const char *clause = NULL;
    for (sl_resident_part part = 0; history.splits.count > 0 && part < SL_RESIDENT_PARTS; part++) {
        if (clauses[part] && sl_resident_growth(&history, part) > bytes / 2)
            clause = clauses[part];
    }
    sl_resident_history_free(&history);
    return clause;
}
