#include "base/allocator.h"

#include <malloc.h>
#include <stddef.h>

/* Null unless jemalloc is in the process, as Rails' Docker images put it. */
__attribute__((weak, visibility("default"))) int
mallctl(const char *name, void *old_value, size_t *old_size, void *new_value, size_t new_size);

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
#if __GLIBC__ * 100 + __GLIBC_MINOR__ >= 233
    struct mallinfo2 info = mallinfo2();
    /* With another malloc preloaded, glibc's has no arena. */
    if (info.arena > 0)
        return (sl_allocator_usage){SL_ALLOCATOR_GLIBC, info.uordblks + info.hblkhd, info.fordblks,
                                    info.hblkhd};
#endif
    return (sl_allocator_usage){0};
}

sl_allocator_usage sl_allocator_ask(void)
{
    return mallctl ? ask_jemalloc() : ask_glibc();
}
