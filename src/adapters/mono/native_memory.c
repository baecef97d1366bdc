#include "adapters/mono/native_memory.h"

#include "adapters/mono/saved_stacks.h"
#include "adapters/mono/stacks.h"
#include "adapters/native/malloc_sampler.h"

static sl_stack_queue callers = {.bytes_max = 4 << 20};

/* A library is charged to the managed code that called it. */
static sl_file_info classify(sl_text path)
{
    return (sl_file_info){path, .kind = SL_CODE_BUILTIN};
}

/* A copy is left over if its malloc failed. */
static sl_malloc_caller locate(void)
{
    sl_mutator *own = sl_own_mutator;
    if (!own || !own->transitions || sl_mono.is_world_stopped)
        return (sl_malloc_caller){.thread = own ? own->name : 0};
    sl_stack_queue_discard(&callers, own->malloc_stack);
    own->malloc_stack = sl_stack_queue_save(&callers, own);
    return (sl_malloc_caller){.thread = own->name, .waiter = (uintptr_t)own->malloc_stack};
}

static void request_stack(void)
{
    sl_stack_queue_add(&callers, sl_own_mutator->malloc_stack);
    sl_own_mutator->malloc_stack = NULL;
}

void sl_mono_native_memory_start(void)
{
    static const sl_malloc_runtime runtime = {0, classify, locate, request_stack, NULL};
    if (!sl_mono.settings.native)
        return;
    sl_stack_queue_drain(&callers, NULL, NULL);
    sl_malloc_install(&runtime, NULL, 0);
    sl_malloc_open(sl_mono.recorder);
}

static void place(const sl_saved_stack *saved, sl_unwinder *unwinder)
{
    sl_stack_id stack = sl_mono_stacks_are_readable() ? sl_unwinder_find(unwinder, saved->view) : 0;
    sl_malloc_place((uintptr_t)saved, stack, 0);
}

void sl_mono_native_memory_unwind(sl_unwinder *unwinder)
{
    sl_stack_queue_drain(&callers, unwinder, place);
}

void sl_mono_native_memory_stop(void)
{
    sl_malloc_close();
    sl_malloc_uninstall();
}
