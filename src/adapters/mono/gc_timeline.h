/* Puts SGen's collections on the timeline, and finds the code that triggered them. */
#ifndef SL_ADAPTERS_MONO_GC_TIMELINE_H
#define SL_ADAPTERS_MONO_GC_TIMELINE_H

#include "adapters/mono/unwinder.h"

typedef struct {
    unsigned flags; /* SL_COLLECT_* */
    uint64_t start_ns;
    uint64_t mark_end_ns; /* or 0 */
    uint64_t end_ns;
    int counts[2]; /* of minor and major collections, this one included */
} sl_mono_collection;

/* One stop of the world, with the collections that ended in it. */
typedef struct {
    sl_moment start;
    sl_moment end;
    int64_t heap_bytes[2]; /* at the start and the end */
    uint64_t own_ns;
    bool starts_concurrent;
    size_t count;
    sl_mono_collection collections[4];
} sl_mono_pause;

void sl_mono_timeline_start(void);

/* Gives the calling thread's collections the reason "slotlight ctl". */
void sl_mono_timeline_note_control_thread(void);

/* Writes a pause's collections, and copies the calling thread's stack as their trigger. Call it on
 * the thread that collected, under the GC's lock. */
void sl_mono_timeline_add(const sl_mono_pause *pause);

/* Unwinds and writes the copied triggers. For one thread at a time, outside the GC's lock. */
void sl_mono_timeline_unwind_triggers(sl_unwinder *unwinder);

#endif
