#include "adapters/native/owners.h"

#include "adapters/native/lock.h"
#include "base/compiler.h"
#include "base/os.h"

enum {
    FREE_NS = 2000000,
    SHARE_OF_RUN = 400,
    /* So that counting the new blocks costs little too. */
    PAUSE_NS = 20000000,
    NAMES_MAX = 4000,
    NEW_RUNTIME_BYTES = 1000000,
    NEW_NATIVE_BYTES = 4000000,
};

static uint64_t start_ns;
static struct budget {
    uint64_t spent_ns;
    uint64_t asked_ns;
} budgets[2];
static bool wants_runtime;
static uint64_t walk_start_ns;

void sl_owners_reset(void)
{
    start_ns = sl_os_monotonic_ns();
    budgets[false] = budgets[true] = (struct budget){0};
}

static bool is_wanted(const sl_live_block *block)
{
    return block && block->hidden_address && !(block->sample.flags & SL_BLOCK_INHERITED) &&
           (bool)(block->sample.flags & SL_BLOCK_OF_RUNTIME) == wants_runtime;
}

/* One block from the runtime's C code tells the class of all. The last walk looks at each, so that
 * the search for pointers can leave it out. */
static bool is_new(const sl_sampled_block *sample, bool is_last)
{
    const sl_block_kind *kind =
        wants_runtime && !is_last ? sl_block_kind_of(sample->native_stack) : NULL;
    return !(sample->flags & SL_BLOCK_EXAMINED) && !(kind && kind->is_examined);
}

static bool has_enough_news(bool is_last)
{
    double new_bytes = 0;
    double old_bytes = 0;
    SL_FOR_EACH (const sl_live_block, block, sl_live_blocks_all()) {
        if (is_wanted(block))
            *(is_new(&block->sample, is_last) ? &new_bytes : &old_bytes) +=
                sl_sample_weight(block->sample.size);
    }
    if (wants_runtime || is_last)
        return new_bytes >= NEW_RUNTIME_BYTES;
    return new_bytes >= NEW_NATIVE_BYTES && new_bytes >= old_bytes;
}

bool sl_owners_begin(bool of_runtime, bool is_last)
{
    struct budget *budget = &budgets[of_runtime];
    uint64_t now_ns = sl_os_monotonic_ns();
    bool can_afford = now_ns - budget->asked_ns >= PAUSE_NS &&
                      budget->spent_ns <= FREE_NS + (now_ns - start_ns) / SHARE_OF_RUN;
    if ((!is_last && !can_afford) || !sl_malloc_lock())
        return false;
    wants_runtime = of_runtime;
    walk_start_ns = budget->asked_ns = now_ns;
    bool is_worth_it = has_enough_news(is_last);
    sl_malloc_unlock();
    budget->spent_ns += is_worth_it ? 0 : sl_os_monotonic_ns() - now_ns;
    return is_worth_it;
}

uint64_t sl_owners_block_size(uintptr_t address)
{
    if (!sl_malloc_lock())
        return 0;
    const sl_live_block *block = sl_live_blocks_find(address);
    uint64_t size = is_wanted(block) ? block->sample.size : 0;
    sl_malloc_unlock();
    return size;
}

void sl_owners_note(uintptr_t address, sl_text class_name)
{
    if (!sl_malloc_lock())
        return;
    sl_live_block *block = sl_live_blocks_find(address);
    if (is_wanted(block) && !block->sample.owner) {
        block->sample.owner = sl_live_blocks_name(class_name, NAMES_MAX, "(other classes)");
        sl_live_block_touch(block);
        sl_block_kind *kind = sl_block_kind_of(block->sample.native_stack);
        if (kind && wants_runtime)
            kind->owner = block->sample.owner;
    }
    sl_malloc_unlock();
}

/* Leaves out the blocks that wait for their stack, such as those that a collection asks for. */
static const sl_live_block *find_newest(void)
{
    const sl_live_block *newest = NULL;
    SL_FOR_EACH (const sl_live_block, block, sl_live_blocks_all()) {
        if (is_wanted(block) && !block->waiter &&
            (!newest || block->sample.time_ns > newest->sample.time_ns))
            newest = block;
    }
    return newest;
}

/* The runtime's newest block may be what set off the collection, and then no object has it yet. One
 * that waits for its stack may be as new. */
void sl_owners_end(void)
{
    if (!sl_malloc_lock())
        return;
    const sl_live_block *newest = wants_runtime ? find_newest() : NULL;
    SL_FOR_EACH (sl_live_block, block, sl_live_blocks_all()) {
        sl_sampled_block *sample = &block->sample;
        bool may_get_owner = wants_runtime && !sample->owner && (block == newest || block->waiter);
        if (!is_wanted(block) || sample->time_ns > walk_start_ns ||
            sample->flags & SL_BLOCK_EXAMINED || may_get_owner)
            continue;
        sample->flags |= SL_BLOCK_EXAMINED;
        sl_live_block_touch(block);
        sl_block_kind *kind = sl_block_kind_of(sample->native_stack);
        if (kind)
            kind->is_examined = true;
    }
    sl_malloc_unlock();
    budgets[wants_runtime].spent_ns += sl_os_monotonic_ns() - walk_start_ns;
}
