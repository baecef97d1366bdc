/* Defines each probe once. A tracer announces itself by raising the probe's semaphore. */
#include "slotlight/probes.h"

#if __has_include(<sys/sdt.h>) && !defined(SL_WITHOUT_PROBES)

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): sdt.h's name. */
#define _SDT_HAS_SEMAPHORES 1
#define SDT_USE_VARIADIC
#include <sys/sdt.h>

#define ARE_BUILT true
#define FIRE(name, ...) STAP_PROBEV(slotlight, name, ##__VA_ARGS__)

#else

#define ARE_BUILT false
#define FIRE(name, ...) ignore(0, ##__VA_ARGS__)

static void ignore(int unused, ...)
{
    (void)unused;
}

#endif

#define EACH_PROBE(DO)                                                                             \
    DO(SL_PROBE_OBJECT_ALLOCATE, object__allocate)                                                 \
    DO(SL_PROBE_GC_BEGIN, gc__begin)                                                               \
    DO(SL_PROBE_GC_MARK_END, gc__mark__end)                                                        \
    DO(SL_PROBE_GC_END, gc__end)                                                                   \
    DO(SL_PROBE_PAUSE_BEGIN, gc__pause__begin)                                                     \
    DO(SL_PROBE_PAUSE_END, gc__pause__end)                                                         \
    DO(SL_PROBE_THREAD_START, thread__start)                                                       \
    DO(SL_PROBE_THREAD_STOP, thread__stop)                                                         \
    DO(SL_PROBE_TLAB, gc__nursery__tlab__alloc)                                                    \
    DO(SL_PROBE_PLACE_NURSERY, gc__nursery__obj__alloc)                                            \
    DO(SL_PROBE_PLACE_LARGE, gc__major__obj__alloc__large)                                         \
    DO(SL_PROBE_PLACE_PINNED, gc__major__obj__alloc__pinned)                                       \
    DO(SL_PROBE_PLACE_MATURE, gc__major__obj__alloc__mature)                                       \
    DO(SL_PROBE_PLACE_DEGRADED, gc__major__obj__alloc__degraded)                                   \
    DO(SL_PROBE_JIT_BEGIN, jit__method__begin)                                                     \
    DO(SL_PROBE_JIT_END, jit__method__end)

/* The probe's note names it in assembly, where link-time optimisation can't see. */
#define DEFINE_SEMAPHORE(probe, name)                                                              \
    volatile unsigned short slotlight_##name##_semaphore                                           \
        __attribute__((used, section(".probes"), visibility("hidden")));

EACH_PROBE(DEFINE_SEMAPHORE)

bool sl_probes_are_built(void)
{
    return ARE_BUILT;
}

unsigned sl_probes_traced(unsigned probes)
{
#define IF_TRACED(probe, name) | (probes & (probe) && slotlight_##name##_semaphore ? (probe) : 0U)
    return 0 EACH_PROBE(IF_TRACED);
}

/* BPF can't fault a page in, so it would read text that nothing has touched yet as empty. */
static const char *readable(const char *text)
{
    text = text ? text : "<unknown>";
    for (const volatile char *byte = text; *byte; byte++)
        continue;
    return text;
}

/* Inlined, a probe would have many sites, and a tracer's breakpoint on each. */
#define ONE_SITE __attribute__((noinline))

ONE_SITE sl_status sl_probe_object(const char *class_name, const char *file, int line)
{
    if (sl_probes_traced(SL_PROBE_OBJECT_ALLOCATE))
        FIRE(object__allocate, readable(class_name), readable(file), line);
    return SL_OK;
}

ONE_SITE sl_status sl_probe_tlab(uintptr_t address, uint64_t length)
{
    if (sl_probes_traced(SL_PROBE_TLAB))
        FIRE(gc__nursery__tlab__alloc, address, length);
    return SL_OK;
}

#define CASE(probe, name, ...)                                                                     \
    case probe:                                                                                    \
        if (sl_probes_traced(probe))                                                               \
            FIRE(name, ##__VA_ARGS__);                                                             \
        return SL_OK

ONE_SITE sl_status sl_probe_gc(sl_probe probe, bool is_full)
{
    switch (probe) {
        CASE(SL_PROBE_GC_BEGIN, gc__begin, (int)is_full);
        CASE(SL_PROBE_GC_MARK_END, gc__mark__end, (int)is_full);
        CASE(SL_PROBE_GC_END, gc__end, (int)is_full);
    default:
        return SL_MISUSE;
    }
}

ONE_SITE sl_status sl_probe_pause(sl_probe probe)
{
    switch (probe) {
        CASE(SL_PROBE_PAUSE_BEGIN, gc__pause__begin);
        CASE(SL_PROBE_PAUSE_END, gc__pause__end);
    default:
        return SL_MISUSE;
    }
}

ONE_SITE sl_status sl_probe_thread(sl_probe probe, const char *name, uint64_t id)
{
    switch (probe) {
        CASE(SL_PROBE_THREAD_START, thread__start, readable(name), id);
        CASE(SL_PROBE_THREAD_STOP, thread__stop, readable(name), id);
    default:
        return SL_MISUSE;
    }
}

ONE_SITE sl_status sl_probe_place(sl_probe probe, uintptr_t address, uint64_t size,
                                  const char *class_name)
{
#define PLACE(probe, name) CASE(probe, name, address, size, readable(class_name))
    switch (probe) {
        PLACE(SL_PROBE_PLACE_NURSERY, gc__nursery__obj__alloc);
        PLACE(SL_PROBE_PLACE_LARGE, gc__major__obj__alloc__large);
        PLACE(SL_PROBE_PLACE_PINNED, gc__major__obj__alloc__pinned);
        PLACE(SL_PROBE_PLACE_MATURE, gc__major__obj__alloc__mature);
        PLACE(SL_PROBE_PLACE_DEGRADED, gc__major__obj__alloc__degraded);
    default:
        return SL_MISUSE;
    }
}

ONE_SITE sl_status sl_probe_jit(sl_probe probe, const char *method)
{
    switch (probe) {
        CASE(SL_PROBE_JIT_BEGIN, jit__method__begin, readable(method));
        CASE(SL_PROBE_JIT_END, jit__method__end, readable(method));
    default:
        return SL_MISUSE;
    }
}
