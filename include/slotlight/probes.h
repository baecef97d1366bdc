/* The USDT probes of the provider `slotlight`, which docs/probes.md lists. They need no recorder.
 * A probe does nothing unless it is traced, so ask that before you compute its arguments. Text that
 * is NULL becomes "<unknown>". */
#ifndef SLOTLIGHT_PROBES_H
#define SLOTLIGHT_PROBES_H

#include "recorder.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Each is one bit, so that several make a set. */
typedef enum {
    SL_PROBE_OBJECT_ALLOCATE = 1 << 0,
    SL_PROBE_GC_BEGIN = 1 << 1,
    SL_PROBE_GC_MARK_END = 1 << 2,
    SL_PROBE_GC_END = 1 << 3,
    SL_PROBE_THREAD_START = 1 << 4,
    SL_PROBE_THREAD_STOP = 1 << 5,
    SL_PROBE_TLAB = 1 << 6,
    SL_PROBE_PLACE_NURSERY = 1 << 7,
    SL_PROBE_PLACE_LARGE = 1 << 8,
    SL_PROBE_PLACE_PINNED = 1 << 9,
    SL_PROBE_PLACE_MATURE = 1 << 10,
    SL_PROBE_PLACE_DEGRADED = 1 << 11,
    SL_PROBE_JIT_BEGIN = 1 << 12,
    SL_PROBE_JIT_END = 1 << 13,
    SL_PROBE_PAUSE_BEGIN = 1 << 14,
    SL_PROBE_PAUSE_END = 1 << 15,
} sl_probe;

/* False in a build without sys/sdt.h, where no probe is ever traced. */
bool sl_probes_are_built(void);

/* Those of a set to which a tracer is listening now. */
unsigned sl_probes_traced(unsigned probes);

sl_status sl_probe_object(const char *class_name, const char *file, int line);
sl_status sl_probe_tlab(uintptr_t address, uint64_t length);

/* Each of these fires the given one of the probes that have its word in their name. */
sl_status sl_probe_gc(sl_probe probe, bool is_full);
sl_status sl_probe_pause(sl_probe probe);
sl_status sl_probe_thread(sl_probe probe, const char *name, uint64_t id);
sl_status sl_probe_place(sl_probe probe, uintptr_t address, uint64_t size, const char *class_name);
sl_status sl_probe_jit(sl_probe probe, const char *method);

#ifdef __cplusplus
}
#endif

#endif
