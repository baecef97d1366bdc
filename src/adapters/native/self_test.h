/* Checks that the hooks see blocks come and go, and that their stacks can be read. Call it with the
 * hooks installed, and no recording. */
#ifndef SL_NATIVE_SELF_TEST_H
#define SL_NATIVE_SELF_TEST_H

#include <stdbool.h>
#include <stddef.h>

/* A way to allocate that only passes the request on, with the function that frees its blocks. */
typedef struct {
    void *(*allocate)(size_t size);
    void (*release)(void *block);
} sl_malloc_wrapper;

/* Tries libc and `dlsym`, and then each wrapper, whose frames stacks leave out from then on. */
bool sl_malloc_self_test(const sl_malloc_wrapper *wrappers, size_t count);

#endif
