#include "adapters/native/hooks.h"

#include <errno.h>
#include <math.h>
#include <stdalign.h>

#include "adapters/native/imports.h"
#include "adapters/native/sampling.h"
#include "base/compiler.h"
#include "base/os.h"

/* Each hook passes three words on, whatever its function takes: a, b and c. */
typedef uintptr_t word;
typedef word function(word a, word b, word c);

/* A row is the function, the bytes that it asks for, and the block that it gives back. C++'s
 * operators call malloc and free, unless the allocator has its own, as jemalloc does. */
// clang-format off
#define ALLOCATORS(ROW) \
    ROW(malloc, a, 0) ROW(calloc, a * b, 0) ROW(realloc, b, a) ROW(memalign, b, 0) \
    ROW(aligned_alloc, b, 0) ROW(valloc, a, 0) ROW(pvalloc, a, 0) ROW(mallocx, a, 0) ROW(rallocx, b, a) \
    ROW(_Znwm, a, 0) ROW(_ZnwmRKSt9nothrow_t, a, 0) ROW(_ZnwmSt11align_val_t, a, 0) \
    ROW(_Znam, a, 0) ROW(_ZnamRKSt9nothrow_t, a, 0) ROW(_ZnamSt11align_val_t, a, 0) \
    ROW(_ZnwmSt11align_val_tRKSt9nothrow_t, a, 0) ROW(_ZnamSt11align_val_tRKSt9nothrow_t, a, 0)
#define DEALLOCATORS(ROW) \
    ROW(free) ROW(free_sized) ROW(free_aligned_sized) ROW(dallocx) ROW(sdallocx) \
    ROW(_ZdlPv) ROW(_ZdlPvm) ROW(_ZdlPvRKSt9nothrow_t) ROW(_ZdlPvSt11align_val_t) \
    ROW(_ZdaPv) ROW(_ZdaPvm) ROW(_ZdaPvRKSt9nothrow_t) ROW(_ZdaPvSt11align_val_t) \
    ROW(_ZdlPvmSt11align_val_t) ROW(_ZdlPvSt11align_val_tRKSt9nothrow_t) \
    ROW(_ZdaPvmSt11align_val_t) ROW(_ZdaPvSt11align_val_tRKSt9nothrow_t)
// clang-format on

#define INDEX(name, ...) INDEX_OF_##name,
enum {
    ALLOCATORS(INDEX) DEALLOCATORS(INDEX) POSIX_MEMALIGN,
    USABLE_SIZE,
    FUNCTIONS
};

static sl_redirection functions[FUNCTIONS];

static inline word call_real(size_t index, word a, word b, word c)
{
    return ((function *)functions[index].real)(a, b, c);
}

/* ---- Counting down ---- */

enum {
    COUNTDOWN_BITS = 9,
};

/* Threads find theirs by a hash. A _Thread_local would call malloc at its first use, and two
 * threads that share a countdown still sample each byte with the same chance. */
static struct countdown {
    alignas(64) size_t bytes; /* to the next sample, or 0 before the first draw */
    uint64_t random;
} countdowns[1 << COUNTDOWN_BITS];

static uint64_t seed;

static inline struct countdown *own_countdown(void)
{
    uintptr_t thread = 0;
#if defined __x86_64__
    __asm__("mov %%fs:0, %0" : "=r"(thread));
#elif defined __aarch64__
    __asm__("mrs %0, tpidr_el0" : "=r"(thread));
#endif
    return &countdowns[thread * SL_HASH_MULTIPLIER >> (64 - COUNTDOWN_BITS)];
}

static inline size_t bytes_left(const struct countdown *own)
{
    return __atomic_load_n(&own->bytes, __ATOMIC_RELAXED);
}

static inline void set_bytes_left(struct countdown *own, size_t bytes)
{
    __atomic_store_n(&own->bytes, bytes, __ATOMIC_RELAXED);
}

/* Returns false, and counts nothing, if a sample may be due. */
static inline bool count_down(size_t size)
{
    struct countdown *own = own_countdown();
    size_t left = bytes_left(own);
    if (SL_UNLIKELY(size >= left))
        return false;
    set_bytes_left(own, left - size);
    return true;
}

static size_t draw_gap(struct countdown *own)
{
    uint64_t step = __atomic_add_fetch(&own->random, SL_HASH_MULTIPLIER, __ATOMIC_RELAXED);
    return (size_t)(-log(sl_hash_uniform(step + (seed ^ (uintptr_t)own))) * SL_MALLOC_INTERVAL) + 1;
}

static bool is_sample_due(size_t size)
{
    struct countdown *own = own_countdown();
    size_t left = bytes_left(own);
    left = left ? left : draw_gap(own);
    set_bytes_left(own, size < left ? left - size : draw_gap(own));
    return size >= left;
}

void sl_malloc_hooks_reseed(void)
{
    seed = sl_os_random();
    set_bytes_left(own_countdown(), 0);
}

void sl_malloc_hooks_sample_next(void)
{
    set_bytes_left(own_countdown(), 1);
}

/* ---- The hooks ---- */

/* An address that is given out again has been freed, even if no hook saw that. */
static inline word checked(word block)
{
    return SL_UNLIKELY(sl_block_may_be_sampled(block)) ? sl_sampling_note_reuse(block) : block;
}

/* The stack is taken first: once realloc has moved one of the runtime's tables, that can't be read
 * until the caller has stored the new address. */
SL_SLOW_PATH static word allocate_slowly(word a, word b, word c, size_t index, size_t size,
                                         word replaced)
{
    sl_malloc_sample sample = {0};
    bool is_sampled = is_sample_due(size) && sl_sampling_begin(&sample, size);
    if (is_sampled && replaced && functions[USABLE_SIZE].real)
        sample.block.replaced_size = call_real(USABLE_SIZE, replaced, 0, 0);
    if (sl_block_may_be_sampled(replaced))
        sl_sampling_note_free(replaced);
    word result = call_real(index, a, b, c);
    word block = index != POSIX_MEMALIGN ? result : (int)result == 0 ? *(word *)a : 0;
    checked(block);
    if (is_sampled && block)
        sl_sampling_finish(&sample, block);
    return result;
}

SL_SLOW_PATH static word deallocate_slowly(word a, word b, word c, size_t index)
{
    sl_sampling_note_free(a);
    return call_real(index, a, b, c);
}

#define DEFINE_ALLOCATOR(name, size, replaced)                                                     \
    static word hook_##name(word a, word b, word c)                                                \
    {                                                                                              \
        if (SL_UNLIKELY(((replaced) && sl_block_may_be_sampled(replaced)) || !count_down(size)))   \
            return allocate_slowly(a, b, c, INDEX_OF_##name, size, replaced);                      \
        return checked(call_real(INDEX_OF_##name, a, b, c));                                       \
    }

#define DEFINE_DEALLOCATOR(name)                                                                   \
    static word hook_##name(word a, word b, word c)                                                \
    {                                                                                              \
        if (SL_UNLIKELY(sl_block_may_be_sampled(a)))                                               \
            return deallocate_slowly(a, b, c, INDEX_OF_##name);                                    \
        return call_real(INDEX_OF_##name, a, b, c);                                                \
    }

ALLOCATORS(DEFINE_ALLOCATOR)
DEALLOCATORS(DEFINE_DEALLOCATOR)

static word hook_posix_memalign(word a, word b, word c)
{
    return allocate_slowly(a, b, c, POSIX_MEMALIGN, c, 0);
}

#define ALLOCATOR_ROW(name, ...) {#name, (uintptr_t)hook_##name, 0},
static sl_redirection functions[FUNCTIONS] = {ALLOCATORS(ALLOCATOR_ROW) DEALLOCATORS(
    ALLOCATOR_ROW) ALLOCATOR_ROW(posix_memalign){.name = "malloc_usable_size"}};

uintptr_t sl_malloc_hooks_prepare(void)
{
    return sl_imports_find(functions, FUNCTIONS) ? functions[INDEX_OF_malloc].real : 0;
}

int sl_malloc_hooks_install(void)
{
    int error = sl_imports_redirect();
    if (error)
        sl_imports_restore();
    return error;
}

void sl_malloc_hooks_uninstall(void)
{
    sl_imports_restore();
}
