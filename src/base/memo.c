#include "base/memo.h"

#include <stdatomic.h>

#include "base/compiler.h"
#include "base/os.h"

enum {
    FIRST_CAPACITY = 1 << 10,
    /* What all memos together may grow by, however many threads have some: 48 MB. */
    SPARE_ENTRIES = 1 << 21,
};

static atomic_size_t grown_by;

static size_t capacity_of(const sl_memo *memo)
{
    return (size_t)memo->mask + 1;
}

static bool open_with(sl_memo *memo, size_t capacity)
{
    *memo = (sl_memo){.entries = sl_os_pages_allocate(capacity * sizeof(sl_memo_entry)),
                      .mask = (uint32_t)(capacity - 1)};
    return memo->entries != NULL;
}

bool sl_memo_open(sl_memo *memo)
{
    return open_with(memo, FIRST_CAPACITY);
}

void sl_memo_close(sl_memo *memo)
{
    if (memo->entries)
        grown_by -= capacity_of(memo) - FIRST_CAPACITY;
    sl_os_pages_free(memo->entries, capacity_of(memo) * sizeof(sl_memo_entry));
    *memo = (sl_memo){0};
}

void sl_memo_clear(sl_memo *memo)
{
    if (memo->count)
        memset(memo->entries, 0, capacity_of(memo) * sizeof(sl_memo_entry));
    memo->count = 0;
}

static size_t stale_place(uint64_t word)
{
    return word * SL_HASH_MULTIPLIER >> (64 - SL_STALE_WORD_BITS);
}

void sl_stale_words_add(sl_stale_words *stale, uint64_t word)
{
    stale->has_hash[stale_place(word)] = true;
}

/* A search stops at the hole that an entry leaves, so those behind it may be stored twice. Each
 * sweep reads all entries, and finds both. */
void sl_memo_sweep(sl_memo *memo, sl_stale_words *stale)
{
    for (size_t i = 0; memo->count && i < capacity_of(memo); i++) {
        sl_memo_entry *entry = &memo->entries[i];
        bool is_stale = stale->has_hash[stale_place(entry->first)] ||
                        stale->has_hash[stale_place(entry->second)];
        if (SL_UNLIKELY(is_stale) && entry->id) {
            *entry = (sl_memo_entry){0};
            memo->count--;
        }
    }
    memset(stale, 0, sizeof *stale);
}

static void store(sl_memo *memo, sl_memo_key key, uint32_t id)
{
    sl_memo_entry *entry = sl_memo_place_of(memo, key);
    memo->count += !entry->id;
    *entry = (sl_memo_entry){key.first, key.second, key.stack, id};
}

static bool grow(sl_memo *memo)
{
    sl_memo larger;
    if (grown_by + capacity_of(memo) > SPARE_ENTRIES || !open_with(&larger, 2 * capacity_of(memo)))
        return false;
    grown_by += capacity_of(&larger) - FIRST_CAPACITY;
    for (size_t i = 0; i < capacity_of(memo); i++) {
        const sl_memo_entry *entry = &memo->entries[i];
        if (entry->id)
            store(&larger, (sl_memo_key){entry->first, entry->second, entry->stack}, entry->id);
    }
    sl_memo_close(memo);
    *memo = larger;
    return true;
}

void sl_memo_put(sl_memo *memo, sl_memo_key key, uint32_t id)
{
    if (!id)
        return;
    if (memo->count >= capacity_of(memo) / 2 && !grow(memo))
        sl_memo_clear(memo);
    store(memo, key, id);
}
