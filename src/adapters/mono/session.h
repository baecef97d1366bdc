/* The state that the whole adapter shares, for any thread. Most calls into Mono are safepoints, at
 * which a thread can be parked until a GC is over. These rules keep that from deadlocking:
 *
 * - No lock of ours is held across a safepoint.
 * - While the world is stopped nothing takes a lock, malloc's included.
 * - Names are never looked up under the GC's lock, which threads wait for with the loader's held.
 * - A Mono thread waits for another thread only in `sl_mono_wait`. */
#ifndef SL_ADAPTERS_MONO_SESSION_H
#define SL_ADAPTERS_MONO_SESSION_H

#include <signal.h>
#include <stdatomic.h>
#include <string.h>

#include "adapters/mono/mono_api.h"
#include "base/compiler.h"
#include "config/settings.h"

typedef struct {
    sl_recorder *_Atomic recorder; /* NULL until the first; a stopped one stays until the next */
    atomic_uint recording;         /* counts from 1, so what was kept for an earlier one is told */
    sl_settings settings;
    MonoProfilerHandle profiler;
    char runtime[64];      /* "mono 6.8.0.105" */
    char *_Atomic program; /* the main assembly's path, once it is loaded */
    sigset_t signal_mask;  /* of Mono's threads */
    atomic_bool is_forked_child;
    atomic_bool is_world_stopped;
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

/* Writes which Mono and which program a recording is of. */
void sl_mono_describe(sl_recorder *recorder);

/* Warns on stderr and in the recording, the first time in each that this line runs. */
#define SL_MONO_WARN_ONCE(topic, text)                                                             \
    do {                                                                                           \
        static atomic_uint warned_in;                                                              \
        sl_mono_warn_once(&warned_in, topic, text);                                                \
    } while (0)
SL_SLOW_PATH void sl_mono_warn_once(atomic_uint *warned_in, const char *topic, const char *text);

/* Ends the recording because memory ran out. */
void sl_mono_fail_for_memory(void);

/* Asks Mono to report objects. It agrees only as it starts, so later calls get the first answer. */
bool sl_mono_enable_allocations(void);

/* Lets one of Slotlight's threads call Mono. No GC stops it, and no exit waits for it. */
void sl_mono_attach_own_thread(void);

/* Calls `wait`, and lets a GC go ahead while that blocks. */
void sl_mono_wait(void (*wait)(void));

#endif
