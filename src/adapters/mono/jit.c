#include "adapters/mono/jit.h"

#include <errno.h>

#include "adapters/mono/sites.h"
#include "base/os.h"

enum {
    NESTING_MAX = 32,
};

/* Compiling one method can compile others, and run class constructors. */
typedef struct {
    MonoMethod *method;
    uint64_t start_ns;
    uint64_t nested_ns;
} compilation;

static _Thread_local compilation under_way[NESTING_MAX];
static _Thread_local size_t depth;

static atomic_bool is_on;
static atomic_int writers;

static void note_begin(SL_UNUSED MonoProfiler *profiler, MonoMethod *method)
{
    if (depth < NESTING_MAX)
        under_way[depth++] = (compilation){method, sl_os_monotonic_ns(), 0};
}

/* Mono can end one without a word, or announce an end with no beginning. */
static const compilation *pop(MonoMethod *method)
{
    size_t level = depth;
    while (level > 0 && under_way[level - 1].method != method)
        level--;
    if (level == 0)
        return NULL;
    depth = level - 1;
    return &under_way[depth];
}

static void note_failure(SL_UNUSED MonoProfiler *profiler, MonoMethod *method)
{
    pop(method);
}

static void write_compilation(const compilation *own, MonoJitInfo *code)
{
    uint64_t start_ns = own->start_ns;
    uint64_t duration_ns = sl_os_monotonic_ns() - start_ns - own->nested_ns;
    if (!sl_sites_is_precompiled((uintptr_t)mono_jit_info_get_code_start(code))) {
        sl_stack_id stack =
            sl_stack_push(sl_mono.recorder, 0, sl_mono_names_whole_method(own->method));
        sl_recorder_note_compilation(sl_mono.recorder, stack, 1, duration_ns);
    }
    if (depth > 0)
        under_way[depth - 1].nested_ns += sl_os_monotonic_ns() - start_ns;
}

/* Loading a precompiled method is announced in the same way. */
static void note_done(SL_UNUSED MonoProfiler *profiler, MonoMethod *method, MonoJitInfo *code)
{
    const compilation *own = pop(method);
    int saved_errno = errno;
    writers++;
    if (own && is_on && sl_mono_is_recording())
        write_compilation(own, code);
    writers--;
    errno = saved_errno;
}

void sl_mono_jit_stop(void)
{
    is_on = false;
}

bool sl_mono_jit_is_writing(void)
{
    return writers > 0;
}

void sl_mono_jit_start(void)
{
    is_on = true;
    mono_profiler_set_jit_begin_callback(sl_mono.profiler, note_begin);
    mono_profiler_set_jit_failed_callback(sl_mono.profiler, note_failure);
    mono_profiler_set_jit_done_callback(sl_mono.profiler, note_done);
}
