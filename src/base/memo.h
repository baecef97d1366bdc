/* A cache from three words to an id, for the path of every allocation.
 *
 * It starts small and doubles, so that a small program's entries stay in the processor's cache.
 * When it may not grow, it starts over. It takes its pages from the kernel, and so works
 * inside a GC. Not thread-safe. */
#ifndef SL_BASE_MEMO_H
#define SL_BASE_MEMO_H

#include <stdbool.h>

#include "base/hash.h"

typedef struct {
    uint64_t first;
    uint64_t second;
    uint32_t stack;
} sl_memo_key;

typedef struct {
    uint64_t first;
    uint64_t second;
    uint32_t stack;
    uint32_t id; /* 0 in a free entry */
} sl_memo_entry;

typedef struct {
    sl_memo_entry *entries;
    uint32_t mask;
    uint32_t count;
} sl_memo;

enum {
    SL_STALE_WORD_BITS = 12,
};

/* The words that no key may have any longer, such as the addresses of dead objects. All zeroes is
 * none. */
typedef struct {
    bool has_hash[1 << SL_STALE_WORD_BITS];
} sl_stale_words;

/* Sets up an empty memo. Returns false when memory runs out. */
bool sl_memo_open(sl_memo *memo);

/* Closing and clearing also accept a memo that is zeroed or closed. */
void sl_memo_close(sl_memo *memo);
void sl_memo_clear(sl_memo *memo);

void sl_stale_words_add(sl_stale_words *stale, uint64_t word);

/* Removes each entry whose first or second word is stale, and empties `stale`. It may lose a few
 * other entries, as a cache may. */
void sl_memo_sweep(sl_memo *memo, sl_stale_words *stale);

/* Stores the id of a key, unless it is 0. */
void sl_memo_put(sl_memo *memo, sl_memo_key key, uint32_t id);

static inline bool sl_memo_entry_serves(const sl_memo_entry *entry, sl_memo_key key)
{
    return (entry->first == key.first && entry->second == key.second &&
            entry->stack == key.stack) ||
           !entry->id;
}

/* The key's entry, or the free one where it belongs. Stacks that were made together get ids in a
 * row, and are used together, so the first two places keep their entries side by side. The first
 * serves a stack that has one key, the second a recursion with several, and all later ones are
 * scattered. */
static inline sl_memo_entry *sl_memo_place_of(const sl_memo *memo, sl_memo_key key)
{
    sl_memo_entry *entry = &memo->entries[key.stack & memo->mask];
    if (sl_memo_entry_serves(entry, key))
        return entry;
    uint64_t hash = sl_hash_add(key.first * SL_HASH_MULTIPLIER, key.second);
    entry = &memo->entries[((hash >> 40) + key.stack) & memo->mask];
    while (!sl_memo_entry_serves(entry, key)) {
        hash = sl_hash_add(hash, key.stack) + 1;
        entry = &memo->entries[(hash >> 40) & memo->mask];
    }
    return entry;
}

/* Returns the key's id, or 0 if it is unknown. */
static inline uint32_t sl_memo_get(const sl_memo *memo, sl_memo_key key)
{
    return sl_memo_place_of(memo, key)->id;
}

#endif
