#include "adapters/native/self_test.h"

#include <dlfcn.h>
#include <stdio.h>

#include "adapters/native/c_stacks.h"
#include "adapters/native/hooks.h"
#include "adapters/native/sampling.h"
#include "base/compiler.h"

enum {
    /* Unusual, since a wrapper may run a collection that allocates too. */
    PROBE_SIZE = 1237,
    /* A thread that shares the countdown can take the sample. */
    ATTEMPTS = 4,
};

static volatile bool has_seen_stack;
static volatile bool has_seen_free;
static volatile uintptr_t probe;

static void on_allocation(size_t size)
{
    if (size == PROBE_SIZE)
        has_seen_stack = sl_c_stack_learn_wrappers();
    else
        sl_malloc_hooks_sample_next();
}

static void on_free(uintptr_t address)
{
    has_seen_free |= address == probe;
}

/* libc must allocate through its own import, as it does for `fopen` and `getaddrinfo`. */
static void *allocate_in_libc(size_t size)
{
    char text[PROBE_SIZE];
    memset(text, '.', size);
    text[size - 1] = '\0';
    char *(*volatile duplicate)(const char *) = strdup;
    return duplicate(text);
}

static void release_by_name(void *block)
{
    ((void (*)(void *))dlsym(RTLD_DEFAULT, "free"))(block);
}

static bool try_wrapper(const sl_malloc_wrapper *wrapper)
{
    has_seen_stack = has_seen_free = false;
    sl_malloc_hooks_sample_next();
    void *block = wrapper->allocate(PROBE_SIZE);
    probe = (uintptr_t)block;
    uint8_t *hint = sl_block_filter_of(probe);
    uint8_t before = __atomic_exchange_n(hint, 1, __ATOMIC_RELAXED);
    wrapper->release(block);
    __atomic_store_n(hint, before, __ATOMIC_RELAXED);
    return has_seen_stack && has_seen_free;
}

static bool passes(const sl_malloc_wrapper *wrapper)
{
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        if (try_wrapper(wrapper))
            return true;
    }
    return false;
}

bool sl_malloc_self_test(const sl_malloc_wrapper *wrappers, size_t count)
{
    static const sl_sampling_observer observer = {on_allocation, on_free};
    sl_sampling_observe(&observer);
    bool has_passed = passes(&(sl_malloc_wrapper){allocate_in_libc, release_by_name});
    for (size_t i = 0; has_passed && i < count; i++)
        has_passed = passes(&wrappers[i]);
    sl_sampling_observe(NULL);
    return has_passed;
}
