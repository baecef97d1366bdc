/* The floor for Mono: what the runtime itself charges for having an allocation callback. */
#include <stddef.h>

#include "adapters/mono/mono_api.h"

void mono_profiler_init_empty(const char *options);

static void ignore(MonoProfiler *unused, MonoObject *object)
{
    (void)unused, (void)object;
}

void mono_profiler_init_empty(const char *options)
{
    (void)options;
    mono_profiler_enable_allocations();
    mono_profiler_set_gc_allocation_callback(mono_profiler_create(NULL), ignore);
}
