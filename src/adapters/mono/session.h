/* The process's one recording, and the rules that keep the adapter from deadlocking Mono:
 *
 * - No lock of ours is held across a call in which a thread can be parked for a GC.
 * - While the world is stopped nothing takes a lock, malloc's included.
 * - Names are never looked up under the GC's lock, which threads wait for with the loader's held.
 * - A Mono thread waits for another thread only in `sl_mono_wait`. */
#ifndef SL_ADAPTERS_MONO_SESSION_H
#define SL_ADAPTERS_MONO_SESSION_H

#include <stdatomic.h>
#include <string.h>

#include "adapters/mono/mono_api.h"
#include "config/settings.h"

typedef struct {
    sl_recorder *_Atomic recorder; /* NULL while idle; it is sealed, but never freed */
    sl_settings settings;
    MonoProfilerHandle profiler;
    atomic_bool is_forked_child;
} sl_mono_session;

extern sl_mono_session sl_mono;

static inline bool sl_mono_is_recording(void)
{
    return !sl_recorder_has_failed(sl_mono.recorder);
}

static inline sl_text sl_text_in_utf8(const char *string)
{
    return (sl_text){string, string ? strlen(string) : 0, NULL};
}

/* Says it on stderr and in the recording, unless `*has_warned`. */
void sl_mono_warn_once(atomic_bool *has_warned, const char *topic, const char *text);

void sl_mono_fail_for_memory(void);

/* Mono agrees to this only as it starts, so a recording that starts later gets that first answer.
 */
bool sl_mono_enable_allocations(void);

/* Lets a GC go ahead while `wait` blocks. */
void sl_mono_wait(void (*wait)(void));

#endif
