#include "adapters/native/residency.h"

#include <sys/mman.h>
#include <unistd.h>

#include "adapters/native/live_blocks.h"
#include "adapters/native/lock.h"
#include "base/compiler.h"

enum {
    /* A smaller block mostly lies in pages that were used before. */
    LEAST_SIZE = 32 * 1024,
    PAGES_AT_ONCE = 512,
};

static size_t count_untouched(uintptr_t address, uint64_t size)
{
    size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    uintptr_t end = (address + size) & -page_size;
    size_t untouched = 0;
    for (uintptr_t at = (address + page_size - 1) & -page_size; at < end;) {
        unsigned char pages[PAGES_AT_ONCE];
        size_t count = sl_lesser_of((end - at) / page_size, PAGES_AT_ONCE);
        if (mincore((void *)at, count * page_size, pages) != 0)
            break;
        for (size_t i = 0; i < count; i++)
            untouched += pages[i] & 1 ? 0 : page_size;
        at += count * page_size;
    }
    return untouched;
}

void sl_residency_add_to(sl_heap_census *census)
{
    if (!sl_malloc_lock())
        return;
    SL_FOR_EACH (const sl_live_block, block, sl_live_blocks_all()) {
        uint64_t size = block->sample.size;
        if (size < LEAST_SIZE)
            continue;
        bool is_native = !(block->sample.flags & SL_BLOCK_OF_RUNTIME) && !block->sample.owner;
        *(is_native ? &census->untouched_native : &census->untouched) +=
            (uint64_t)(sl_sample_weight(size) / (double)size *
                       (double)count_untouched(~block->hidden_address, size));
    }
    sl_malloc_unlock();
}
