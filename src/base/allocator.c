#include "base/allocator.h"

#include <stddef.h>

/* Null unless jemalloc is in the process, as Rails' Docker images put it. */
__attribute__((weak, visibility("default"))) int
mallctl(const char *name, void *old_value, size_t *old_size, void *new_value, size_t new_size);

/* Null before glibc 2.33, and under musl. It is declared here since a precompiled gem is built with
 * older headers than those of the glibc that runs it. */
struct glibc_mallinfo2 {
    size_t arena, ordblks, smblks, hblks, hblkhd, usmblks, fsmblks, uordblks, fordblks, keepcost;
};
__attribute__((weak, visibility("default"))) struct glibc_mallinfo2 mallinfo2(void);

static sl_allocator_usage ask_jemalloc(void)
{
    uint64_t refresh = 1;
    size_t resident = 0;
    size_t allocated = 0;
    size_t size = sizeof resident;
    if (mallctl("epoch", NULL, NULL, &refresh, sizeof refresh) != 0 ||
        mallctl("stats.resident", &resident, &size, NULL, 0) != 0 ||
        mallctl("stats.allocated", &allocated, &size, NULL, 0) != 0)
        return (sl_allocator_usage){0};
    return (sl_allocator_usage){SL_ALLOCATOR_JEMALLOC, allocated,
                                resident > allocated ? resident - allocated : 0, resident};
}

static sl_allocator_usage ask_glibc(void)
{
    struct glibc_mallinfo2 info = mallinfo2 ? mallinfo2() : (struct glibc_mallinfo2){0};
    /* With another malloc preloaded, glibc's has no arena. */
    if (info.arena == 0)
        return (sl_allocator_usage){0};
    return (sl_allocator_usage){SL_ALLOCATOR_GLIBC, info.uordblks + info.hblkhd, info.fordblks,
                                info.hblkhd};
}

sl_allocator_usage sl_allocator_ask(void)
{
    return mallctl ? ask_jemalloc() : ask_glibc();
}
