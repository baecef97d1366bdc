#include "adapters/mono/session.h"

#include <errno.h>

sl_mono_session sl_mono;

void sl_mono_warn_once(atomic_bool *has_warned, const char *topic, const char *text)
{
    if (*has_warned || atomic_exchange(has_warned, true))
        return;
    sl_say("%s", text);
    sl_recorder_warn(sl_mono.recorder, topic, text);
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
