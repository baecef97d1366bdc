/* The private header of a page of CRuby's heap, as it is in 3.1 to 4.0 on 64-bit machines. It has
 * each object's slot size and mark bit. heap.c checks it against Ruby's own, slower answers. */
#ifndef SL_RUBY_VM_PAGE_HEADER_H
#define SL_RUBY_VM_PAGE_HEADER_H

#include <stdbool.h>

#include "adapters/ruby/vm/ruby_api.h"
#include "slotlight/slotlight.h"

#ifndef SL_VM_PAGE_FIELDS
/* Tests set a wrong value to see the self-test fail. */
#define SL_VM_PAGE_FIELDS (RUBY_API_VERSION_CODE < 30400 ? 7 : 8)
#endif

enum {
    SL_VM_PAGE_SIZE = RUBY_API_VERSION_CODE < 30200 ? 1 << 14 : 1 << 16,
    SL_VM_SMALLEST_SLOT = 40,
    SL_VM_BITMAP_WORDS = (SL_VM_PAGE_SIZE / SL_VM_SMALLEST_SLOT + 63) / 64,
};

typedef struct {
    uint16_t slot_size;
    uint64_t unused[SL_VM_PAGE_FIELDS];
    uint64_t unprotected[SL_VM_BITMAP_WORDS];
    uint64_t marked[SL_VM_BITMAP_WORDS];
    uint64_t uncollectible[SL_VM_BITMAP_WORDS];
} sl_vm_page;

/* A page is aligned to its size, and its first word points to its header. */
static inline const sl_vm_page *sl_vm_page_of(VALUE object)
{
    return *(const sl_vm_page *const *)(object & ~(VALUE)(SL_VM_PAGE_SIZE - 1));
}

static inline bool sl_vm_page_is_unprotected(VALUE object)
{
    unsigned bit = (unsigned)(object % SL_VM_PAGE_SIZE) / SL_VM_SMALLEST_SLOT;
    return sl_vm_page_of(object)->unprotected[bit / 64] >> bit % 64 & 1;
}

static inline sl_fate sl_vm_page_fate(VALUE object)
{
    const sl_vm_page *page = sl_vm_page_of(object);
    unsigned bit = (unsigned)(object % SL_VM_PAGE_SIZE) / SL_VM_SMALLEST_SLOT;
    if (!(page->marked[bit / 64] >> bit % 64 & 1))
        return SL_FATE_DEAD;
    return page->uncollectible[bit / 64] >> bit % 64 & 1 ? SL_FATE_OLD : SL_FATE_YOUNG;
}

#endif
