/* Fast hashes for in-memory tables. They are never stored. Callable from anywhere. */
#ifndef SL_BASE_HASH_H
#define SL_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define SL_HASH_MULTIPLIER UINT64_C(0x9e3779b97f4a7c15)

/* The top bits of the result are the best mixed. */
static inline uint64_t sl_hash_add(uint64_t hash, uint64_t word)
{
    return (((hash << 29) | (hash >> 35)) ^ word) * SL_HASH_MULTIPLIER;
}

static inline uint64_t sl_hash_bytes(const void *bytes, size_t size)
{
    const unsigned char *at = bytes;
    uint64_t hash = size * SL_HASH_MULTIPLIER;
    uint64_t word = 0;
    for (; size >= sizeof word; at += sizeof word, size -= sizeof word) {
        memcpy(&word, at, sizeof word);
        hash = sl_hash_add(hash, word);
    }
    for (word = 0; size > 0; size--)
        word = (word << 8) | at[size - 1];
    hash = sl_hash_add(hash, word);
    return (hash ^ (hash >> 32)) * SL_HASH_MULTIPLIER;
}

/* A number that is uniform in (0, 1], from a counter that goes up by SL_HASH_MULTIPLIER. */
static inline double sl_hash_uniform(uint64_t bits)
{
    for (int round = 0; round < 3; round++)
        bits = (bits ^ (bits >> 31)) * SL_HASH_MULTIPLIER;
    return (double)((bits >> 11) + 1) * 0x1p-53;
}

#endif
