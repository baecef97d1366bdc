#include "adapters/mono/session.h"

#include <errno.h>

#include "adapters/mono/malloc_arena.h"
#include "base/block.h"

sl_mono_session sl_mono = {.recording = 1};

void sl_mono_warn_once(atomic_uint *warned_in, const char *topic, const char *text)
{
    unsigned recording = sl_mono.recording;
    if (*warned_in == recording || atomic_exchange(warned_in, recording) == recording)
        return;
    sl_say("%s", text);
    sl_recorder_warn(sl_mono.recorder, topic, text);
}

void sl_mono_describe(sl_recorder *recorder)
{
    sl_recorder_describe(recorder, "runtime", sl_text_in_utf8(sl_mono.runtime));
    if (sl_mono.program)
        sl_recorder_describe(recorder, "program", sl_text_in_utf8(sl_mono.program));
}

void sl_mono_fail_for_memory(void)
{
    sl_recorder_fail(sl_mono.recorder, strerror(ENOMEM));
}

bool sl_mono_enable_allocations(void)
{
    static bool are_enabled;
    are_enabled = are_enabled || (mono_profiler_enable_allocations)();
    return are_enabled;
}

/* Until Mono knows what it is for, a GC may suspend it by a signal. */
void sl_mono_attach_own_thread(void)
{
    if (mono_thread_info_current_unchecked())
        return;
    sl_malloc_arena_join();
    sl_block_avoid_malloc(false);
    sigset_t own_mask;
    pthread_sigmask(SIG_SETMASK, &sl_mono.signal_mask, &own_mask);
    mono_threads_attach_tools_thread();
    pthread_sigmask(SIG_SETMASK, &own_mask, NULL);
}

/* A thread may be in either state at exit, and only one of the two transitions can be repeated. */
void sl_mono_wait(void (*wait)(void))
{
    if (!mono_thread_info_current_unchecked()) {
        wait();
        return;
    }
    void *stack = NULL;
    void *unsafe = mono_threads_enter_gc_unsafe_region(&stack);
    void *safe = mono_threads_enter_gc_safe_region(&stack);
    wait();
    mono_threads_exit_gc_safe_region(safe, &stack);
    mono_threads_exit_gc_unsafe_region(unsafe, &stack);
}
