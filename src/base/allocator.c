#include "base/allocator.h"

#include <malloc.h>
#include <stddef.h>

/* Null unless jemalloc is in the process, as Rails' Docker images put it. */
__attribute__((weak, visibility("default"))) int
mallctl(const char *name, void *old_value, size_t *old_size, void *new_value, size_t new_size);

static int64_t ask_jemalloc(void)
{
    uint64_t refresh = 1;
    size_t resident = 0;
    size_t allocated = 0;
    size_t size = sizeof resident;
    if (mallctl("epoch", NULL, NULL, &refresh, sizeof refresh) != 0 ||
        mallctl("stats.resident", &resident, &size, NULL, 0) != 0 ||
        mallctl("stats.allocated", &allocated, &size, NULL, 0) != 0)
        return -1;
    return resident > allocated ? (int64_t)(resident - allocated) : 0;
}

static int64_t ask_glibc(void)
{
#if __GLIBC__ * 100 + __GLIBC_MINOR__ >= 233
    struct mallinfo2 info = mallinfo2();
    /* With another malloc preloaded, glibc's has no arena. */
    if (info.arena > 0)
        return (int64_t)info.fordblks;
#endif
    return -1;
}

int64_t sl_allocator_free_bytes(void)
{
    return mallctl ? ask_jemalloc() : ask_glibc();
}
