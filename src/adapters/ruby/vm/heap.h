/* Questions to CRuby's collector, through functions that it exports but does not document.
 * The two that every object needs are read from its page, for as long as Ruby's answers agree.
 * None allocates, so all work inside a hook once `sl_heap_prepare` has run. */
#ifndef SL_RUBY_VM_HEAP_H
#define SL_RUBY_VM_HEAP_H

#include "adapters/ruby/vm/ruby_api.h"
#include "slotlight/slotlight.h"

/* Returns NULL, or why this Ruby's collector can't be followed. Call it outside any hook. */
const char *sl_heap_prepare(void);

enum {
    SL_HEAP_MARKED = 1,
    /* A minor collection starts with these objects marked: the old, and what they hold. */
    SL_HEAP_UNCOLLECTIBLE = 2,
    SL_HEAP_PINNED = 4,
};

unsigned sl_heap_flags(VALUE object);

/* Only between the end of marking and the start of the sweep. */
sl_fate sl_heap_fate(VALUE object);

uint32_t sl_heap_slot_size(VALUE object);

/* The slot and what the object has malloc'd. It crashes on an object that is still being built,
 * so it is for the dead at the end of marking, and for the living outside the GC. */
uint64_t sl_heap_size(VALUE object);

typedef int sl_page_visitor(void *start, void *end, size_t slot_size, void *context);

/* It finishes any collection in progress. Inside a hook it works only where none is under way:
 * before a start, at the end of marking and at the end of a sweep. */
void sl_heap_visit_pages(sl_page_visitor *visit, void *context);

/* Not inside a hook. */
size_t sl_heap_count(bool (*is_wanted)(VALUE object));

/* Such as "callcache". */
const char *sl_heap_internal_kind_name(unsigned kind);

uint64_t sl_heap_total_allocated(void);
uint64_t sl_heap_full_collections(void);

#endif
