#include "adapters/native/live_blocks.h"

#include <math.h>

#include "base/os.h"
#include "base/string_set.h"
#include "slotlight/pages.h"

enum {
    FREED_WAITING_MAX = 10000,
    /* A new high is this much above the last, and this share of it more. */
    HIGH_STEP_BYTES = 2000000,
    HIGH_STEP_SHARE = 64,
};

typedef struct {
    uintptr_t waiter;
    sl_stack_id stack;
    uint32_t c_stack;
    sl_name_id thread;
    uint32_t owner;
    uint32_t flags;
    uint32_t size_class;
} brief_key;

/* Blocks that were freed before their birth was written. */
typedef struct {
    brief_key key;
    uint32_t count;
    uint64_t from_ns;
    uint64_t to_ns;
    uint64_t size;
    uint64_t replaced_size;
} brief_blocks;

/* A block that was written, and freed before it had its stack. */
typedef struct {
    uintptr_t waiter;
    sl_sampled_block sample;
} freed_block;

uint8_t sl_block_filter[1 << SL_BLOCK_FILTER_BITS];

static struct tables {
    sl_table live;
    sl_table brief;
    sl_table waiters;  /* uintptr_t */
    sl_vector waiting; /* uint32_t: ids in `live`, some of which may have been used again */
    sl_vector freed_waiting;
    sl_vector changes;
    sl_vector kinds; /* sl_block_kind, by C stack */
    sl_string_set names;
    uint64_t last_id;
    double live_bytes;
    double next_high;
    bool has_news; /* some live block is not as it was written */
    bool has_failed;
} all;

void sl_live_blocks_reset(bool frees)
{
    if (!frees || sl_table_last_id(&all.live) > 0)
        memset(sl_block_filter, 0, sizeof sl_block_filter);
    if (frees) {
        sl_table_free(&all.live);
        sl_table_free(&all.brief);
        sl_table_free(&all.waiters);
        sl_vector_free(&all.waiting);
        sl_vector_free(&all.freed_waiting);
        sl_vector_free(&all.changes);
        sl_vector_free(&all.kinds);
        sl_string_set_free(&all.names);
    }
    all = (struct tables){SL_TABLE_OF(sl_live_block, uintptr_t),
                          SL_TABLE_OF(brief_blocks, brief_key),
                          SL_TABLE_OF(uintptr_t, uintptr_t),
                          SL_VECTOR_OF(uint32_t),
                          SL_VECTOR_OF(freed_block),
                          SL_VECTOR_OF(sl_sampled_block),
                          SL_VECTOR_OF(sl_block_kind),
                          sl_string_set_new(),
                          .next_high = HIGH_STEP_BYTES};
}

void sl_live_blocks_fail(void)
{
    all.has_failed = true;
}

bool sl_live_blocks_have_failed(void)
{
    return all.has_failed;
}

static void *checked(void *memory)
{
    all.has_failed |= !memory;
    return memory;
}

const sl_vector *sl_live_blocks_all(void)
{
    return &all.live.entries;
}

sl_live_block *sl_live_blocks_find(uintptr_t address)
{
    return sl_table_find_entry(&all.live, &(uintptr_t){~address});
}

void sl_live_block_touch(sl_live_block *block)
{
    block->is_changed = all.has_news = true;
}

double sl_sample_weight(uint64_t size)
{
    return (double)size / -expm1(-(double)size / SL_MALLOC_INTERVAL);
}

uint32_t sl_live_blocks_name(sl_text text, uint32_t most, const char *others)
{
    if (sl_string_set_count(&all.names) >= most &&
        !sl_string_set_find(&all.names, text.bytes, text.size))
        text = (sl_text){others, strlen(others), NULL};
    uint32_t id = sl_string_set_intern(&all.names, text.bytes, text.size);
    all.has_failed |= !id;
    return id;
}

const char *sl_live_blocks_name_at(uint32_t name)
{
    return sl_string_set_at(&all.names, name);
}

sl_block_kind *sl_block_kind_of(uint32_t c_stack)
{
    if (c_stack >= all.kinds.count &&
        !checked(sl_vector_extend(&all.kinds, c_stack + 1 - all.kinds.count)))
        return NULL;
    return sl_vector_at(&all.kinds, c_stack);
}

/* ---- Changes ---- */

static void add_change(sl_sampled_block change)
{
    const sl_block_kind *kind = sl_block_kind_of(change.native_stack);
    if (kind && change.native_stack && !change.owner &&
        (change.flags & (SL_BLOCK_OF_RUNTIME | SL_BLOCK_LOST)) == SL_BLOCK_OF_RUNTIME)
        change.owner = kind->owner;
    checked(sl_vector_push(&all.changes, &change));
}

static void add_news(void)
{
    all.waiting.count = all.has_news ? 0 : all.waiting.count;
    for (uint32_t id = 1; all.has_news && id <= sl_table_last_id(&all.live); id++) {
        sl_live_block *block = sl_table_entry(&all.live, id);
        if (block->waiter)
            checked(sl_vector_push(&all.waiting, &id));
        if (!block->is_changed)
            continue;
        block->is_changed = false;
        block->sample.change = block->sample.id ? SL_BLOCK_CHANGED : SL_BLOCK_BORN;
        block->sample.id = block->sample.id ? block->sample.id : ++all.last_id;
        add_change(block->sample);
    }
    all.has_news = false;
}

static void add_brief(const brief_blocks *more)
{
    brief_blocks *sum = checked(sl_table_intern_entry(&all.brief, &more->key));
    if (!sum)
        return;
    sum->from_ns = sum->count && sum->from_ns < more->from_ns ? sum->from_ns : more->from_ns;
    sum->to_ns = sum->to_ns > more->to_ns ? sum->to_ns : more->to_ns;
    sum->count += more->count;
    sum->size += more->size;
    sum->replaced_size += more->replaced_size;
}

/* Brief blocks stay here until they have their stack, since no later row could give it to them. */
void sl_live_blocks_take_changes(sl_vector *empty)
{
    add_news();
    for (uint32_t id = 1; id <= sl_table_last_id(&all.brief); id++) {
        const brief_blocks *sum = sl_table_entry(&all.brief, id);
        if (!sum->count || sum->key.waiter)
            continue;
        add_change((sl_sampled_block){SL_BLOCK_BRIEF, sum->key.flags, 0, sum->from_ns, sum->size,
                                      sum->replaced_size, sum->to_ns - sum->from_ns, sum->count,
                                      sum->key.stack, sum->key.c_stack, sum->key.thread,
                                      sum->key.owner});
        sl_table_remove(&all.brief, id);
    }
    sl_vector taken = all.changes;
    all.changes = *empty;
    *empty = taken;
}

/* The runtime's small blocks need no C frames here, which would take time to write. */
static sl_sampled_block as_inherited(const sl_sampled_block *old, uint64_t now_ns)
{
    sl_sampled_block sample = {.flags = (old->flags & SL_BLOCK_OF_RUNTIME) | SL_BLOCK_INHERITED,
                               .time_ns = now_ns,
                               .size = old->size};
    if (old->flags & SL_BLOCK_OF_RUNTIME && old->size < SL_BIG_BUFFER_BYTES)
        return sample;
    sample.flags |= old->flags & SL_BLOCK_EXAMINED;
    sample.native_stack = old->native_stack;
    sample.owner = old->owner;
    return sample;
}

void sl_live_blocks_inherit(void)
{
    uint64_t now_ns = sl_os_monotonic_ns();
    sl_table_free(&all.brief);
    sl_table_free(&all.waiters);
    all.freed_waiting.count = all.changes.count = 0;
    SL_FOR_EACH (sl_live_block, block, &all.live.entries) {
        if (block->hidden_address) {
            *block = (sl_live_block){block->hidden_address,
                                     .sample = as_inherited(&block->sample, now_ns)};
            sl_live_block_touch(block);
        }
    }
    all.next_high = all.live_bytes + HIGH_STEP_BYTES;
    add_news();
}

/* ---- Births and frees ---- */

/* A count that has reached its limit stays there. */
static void count_in_filter(uintptr_t address, int step)
{
    uint8_t *count = sl_block_filter_of(address);
    if (*count < UINT8_MAX)
        __atomic_store_n(count, (uint8_t)(*count + step), __ATOMIC_RELAXED);
}

bool sl_live_blocks_add(uintptr_t address, const sl_sampled_block *sample, uintptr_t waiter)
{
    sl_live_block *block = sl_live_blocks_find(address);
    if (block)
        sl_live_blocks_remove(block, SL_BLOCK_FREED_UNSEEN);
    uint32_t id = sl_table_add(&all.live, &(uintptr_t){~address});
    if (!checked(id ? block = sl_table_entry(&all.live, id) : NULL))
        return false;
    block->sample = *sample;
    block->waiter = waiter;
    sl_live_block_touch(block);
    count_in_filter(address, 1);
    if (waiter) {
        checked(sl_table_intern_entry(&all.waiters, &waiter));
        checked(sl_vector_push(&all.waiting, &id));
    }
    all.live_bytes += sl_sample_weight(sample->size);
    if (all.live_bytes < all.next_high)
        return false;
    all.next_high = all.live_bytes + all.live_bytes / HIGH_STEP_SHARE + HIGH_STEP_BYTES;
    add_news();
    return true;
}

void sl_live_blocks_remove(sl_live_block *block, uint32_t flags)
{
    sl_sampled_block sample = block->sample;
    uint64_t now_ns = sl_os_monotonic_ns();
    if (!sample.id) {
        brief_key key = {block->waiter,
                         sample.stack,
                         sample.native_stack,
                         sample.thread,
                         sample.owner,
                         sample.flags | flags,
                         (uint32_t)__builtin_clzll(sample.size)};
        add_brief(
            &(brief_blocks){key, 1, sample.time_ns, now_ns, sample.size, sample.replaced_size});
    } else {
        sample.change = SL_BLOCK_CHANGED;
        if (block->is_changed)
            add_change(sample);
        sample.change = SL_BLOCK_FREED;
        sample.time_ns = now_ns;
        sample.flags |= flags;
        add_change(sample);
        if (block->waiter && all.freed_waiting.count < FREED_WAITING_MAX)
            checked(sl_vector_push(&all.freed_waiting, &(freed_block){block->waiter, sample}));
    }
    all.live_bytes -= sl_sample_weight(sample.size);
    count_in_filter(~block->hidden_address, -1);
    sl_table_remove(&all.live, (uint32_t)(block - (sl_live_block *)all.live.entries.items) + 1);
}

/* ---- Stacks that come late ---- */

uintptr_t sl_live_blocks_next_waiter(void)
{
    SL_FOR_EACH (const uintptr_t, waiter, &all.waiters.entries) {
        if (*waiter)
            return *waiter;
    }
    return 0;
}

static void place_live(uintptr_t waiter, sl_stack_id stack, sl_name_id thread)
{
    uint32_t *ids = all.waiting.items;
    size_t kept = 0;
    for (size_t i = 0; i < all.waiting.count; i++) {
        sl_live_block *block = sl_table_entry(&all.live, ids[i]);
        if (block->waiter == waiter) {
            block->waiter = 0;
            block->sample.stack = stack;
            block->sample.thread = thread ? thread : block->sample.thread;
            sl_live_block_touch(block);
        }
        if (block->waiter)
            ids[kept++] = ids[i];
    }
    all.waiting.count = kept;
}

static void place_freed(uintptr_t waiter, sl_stack_id stack, sl_name_id thread)
{
    freed_block *blocks = all.freed_waiting.items;
    size_t kept = 0;
    for (size_t i = 0; i < all.freed_waiting.count; i++) {
        sl_sampled_block change = blocks[i].sample;
        change.change = SL_BLOCK_CHANGED;
        change.stack = stack;
        change.thread = thread ? thread : change.thread;
        if (blocks[i].waiter == waiter)
            add_change(change);
        else
            blocks[kept++] = blocks[i];
    }
    all.freed_waiting.count = kept;
}

static void place_brief(uintptr_t waiter, sl_stack_id stack, sl_name_id thread)
{
    for (uint32_t id = 1; id <= sl_table_last_id(&all.brief); id++) {
        brief_blocks placed = *(brief_blocks *)sl_table_entry(&all.brief, id);
        if (placed.key.waiter != waiter)
            continue;
        sl_table_remove(&all.brief, id);
        placed.key.waiter = 0;
        placed.key.stack = stack;
        placed.key.thread = thread ? thread : placed.key.thread;
        add_brief(&placed);
    }
}

void sl_live_blocks_place(uintptr_t waiter, sl_stack_id stack, sl_name_id thread)
{
    uint32_t id = sl_table_find(&all.waiters, &waiter);
    if (!id)
        return;
    sl_table_remove(&all.waiters, id);
    place_live(waiter, stack, thread);
    place_freed(waiter, stack, thread);
    place_brief(waiter, stack, thread);
}
