/* Compiler attributes and small helpers that every layer uses. */
#ifndef SL_BASE_COMPILER_H
#define SL_BASE_COMPILER_H

#include <stdint.h>

#define SL_PRINTF(format_index, first_index)                                                       \
    __attribute__((format(printf, format_index, first_index)))
#define SL_SLOW_PATH __attribute__((noinline, cold))
#define SL_FAST_PATH __attribute__((always_inline)) inline
#define SL_UNUSED __attribute__((unused))
#define SL_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define SL_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#define SL_MILLISECOND_NS UINT64_C(1000000)
#define SL_SECOND_NS UINT64_C(1000000000)

static inline uint64_t sl_greater_of(uint64_t one, uint64_t other)
{
    return one > other ? one : other;
}

static inline uint64_t sl_lesser_of(uint64_t one, uint64_t other)
{
    return one < other ? one : other;
}

/* For qsort: negative if the first is the smaller. */
static inline int sl_ascending(uint64_t one, uint64_t other)
{
    return (one > other) - (one < other);
}

#endif
