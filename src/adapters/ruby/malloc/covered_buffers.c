#include "adapters/ruby/malloc/covered_buffers.h"

#include "adapters/ruby/vm/buffers.h"
#include "adapters/ruby/vm/heap.h"
#include "adapters/ruby/vm/ractors.h"

enum {
    /* From about this size, a buffer is likelier to be sampled as a block than as an object. It is
     * a power of two, since brief blocks are summed by those. */
    LEAST_BYTES = 4096,
    HASH_ENTRY_BYTES = 3 * sizeof(VALUE),
};

static uint64_t if_large(uint64_t bytes)
{
    return bytes >= LEAST_BYTES ? bytes : 0;
}

/* A table is two blocks: a power of two of entries, and an index that is smaller than they are. */
static uint64_t cover_table(uint64_t bytes)
{
    uint64_t entries = HASH_ENTRY_BYTES;
    while (2 * entries <= bytes)
        entries *= 2;
    return if_large(entries) + if_large(bytes - entries);
}

/* While Ractors run, blocks get no Ruby stack, so the objects must speak for their buffers. */
static uint64_t measure_cover(uintptr_t object, uint64_t bytes)
{
    uint64_t owned = bytes - sl_heap_slot_size(object);
    if (owned < LEAST_BYTES || !sl_ractors_surely_alone())
        return 0;
    if (sl_vm_table_of(object))
        return cover_table(owned);
    unsigned storage = sl_vm_storage_of(object);
    return storage == SL_VM_HEAP_STRING || storage == SL_VM_HEAP_ARRAY ? owned : 0;
}

void sl_covered_buffers_start(sl_recorder *recorder)
{
    if (sl_vm_knows_buffers)
        sl_native_cover(recorder, LEAST_BYTES, measure_cover);
}
