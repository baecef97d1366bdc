/* Puts SGen's collections on the timeline, and finds the code that triggered them. */
#ifndef SL_ADAPTERS_MONO_GC_TIMELINE_H
#define SL_ADAPTERS_MONO_GC_TIMELINE_H

#include "adapters/mono/unwinder.h"

typedef struct {
    unsigned flags; /* SL_COLLECT_* */
    uint64_t start_ns;
    uint64_t mark_end_ns; /* or 0 */
    uint64_t end_ns;
    int counts[2]; /* of minor and major ones, with this */
} sl_mono_collection;

/* One stop of the world, with the collections that ended in it. */
typedef struct {
    sl_moment start;
    sl_moment end;
    int64_t heap_bytes[2]; /* at those two */
    uint64_t own_ns;
    bool starts_concurrent;
    size_t count;
    sl_mono_collection collections[4];
} sl_mono_pause;

void sl_mono_timeline_start(void);

/* The calling thread has no code to blame, and collects only when `slotlight ctl` asks. */
void sl_mono_timeline_note_control_thread(void);

/* On the thread that collected, under the GC's lock. It only copies its stack. */
void sl_mono_timeline_add(const sl_mono_pause *pause);

/* Unwinds those copies, outside the GC's lock. One thread at a time. */
void sl_mono_timeline_unwind_triggers(sl_unwinder *unwinder);

#endif
