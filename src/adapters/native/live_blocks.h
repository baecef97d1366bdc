/* The sampled blocks that are alive, and the changes that are yet to be written. All but
 * `sl_block_may_be_sampled` need the lock. */
#ifndef SL_NATIVE_LIVE_BLOCKS_H
#define SL_NATIVE_LIVE_BLOCKS_H

#include "base/hash.h"
#include "base/table.h"
#include "slotlight/native.h"

enum {
    SL_MALLOC_INTERVAL = 512 * 1024,
    SL_BLOCK_FILTER_BITS = 16,
};

/* On a thread's name that is one of `sl_live_blocks_name`, and not the recorder's. */
#define SL_UNRECORDED_NAME (UINT32_C(1) << 31)

/* A block's `native_stack` is the id of a C stack, and its `owner` one of `sl_live_blocks_name`,
 * until it is written. */
typedef struct {
    uintptr_t hidden_address; /* inverted, so that the search for pointers passes it by */
    sl_sampled_block sample;  /* its id is 0 until its birth is among the changes */
    uintptr_t waiter;         /* the thread whose stack it is to get, or 0 */
    bool is_changed;
} sl_live_block;

/* How many live blocks have each hash. It is a hint, and so is read without the lock. */
extern uint8_t sl_block_filter[1 << SL_BLOCK_FILTER_BITS];

static inline uint8_t *sl_block_filter_of(uintptr_t address)
{
    return &sl_block_filter[address * SL_HASH_MULTIPLIER >> (64 - SL_BLOCK_FILTER_BITS)];
}

static inline bool sl_block_may_be_sampled(uintptr_t address)
{
    return __atomic_load_n(sl_block_filter_of(address), __ATOMIC_RELAXED);
}

/* Empties the tables. Where fork has left them half changed, they are not freed. */
void sl_live_blocks_reset(bool frees);

/* Keeps the live blocks for a forked child's recording, without the ids of its parent's. */
void sl_live_blocks_inherit(void);

/* Notes that memory has run out, so that a block, a frame or a change is missing. */
void sl_live_blocks_fail(void);
bool sl_live_blocks_have_failed(void);

/* Adds a block. Returns whether the live ones have reached a new high, which is then among the
 * changes. */
bool sl_live_blocks_add(uintptr_t address, const sl_sampled_block *sample, uintptr_t waiter);

/* Returns the block at an address, or NULL. */
sl_live_block *sl_live_blocks_find(uintptr_t address);

/* Notes that a block is freed now. */
void sl_live_blocks_remove(sl_live_block *block, uint32_t flags);

/* All blocks (sl_live_block). An entry with no `hidden_address` is unused. */
const sl_vector *sl_live_blocks_all(void);

/* Has a block's new flags, owner or stack written. */
void sl_live_block_touch(sl_live_block *block);

/* The bytes that a sample of this size stands for. */
double sl_sample_weight(uint64_t size);

/* Interns the name of an owner or a thread. Once there are `most` names of any kind, a new one gets
 * that of `others`. */
uint32_t sl_live_blocks_name(sl_text text, uint32_t most, const char *others);
const char *sl_live_blocks_name_at(uint32_t name);

/* What has been found of the runtime's blocks from one C stack. */
typedef struct {
    uint32_t owner; /* which later ones are taken to have too */
    bool is_examined;
} sl_block_kind;

/* Returns NULL when memory runs out. */
sl_block_kind *sl_block_kind_of(uint32_t c_stack);

/* Returns a thread that blocks are waiting for, or 0. */
uintptr_t sl_live_blocks_next_waiter(void);

/* Gives the blocks that wait for a thread their stack, and their thread unless that is 0. */
void sl_live_blocks_place(uintptr_t waiter, sl_stack_id stack, sl_name_id thread);

/* Swaps the changes so far (sl_sampled_block) with an empty vector. */
void sl_live_blocks_take_changes(sl_vector *empty);

#endif
