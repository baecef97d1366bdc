/* Questions to CRuby's collector, through functions that it exports but does not document.
 * The two that every object needs are read from its page, for as long as Ruby's answers agree.
 * None allocates, so all work inside a hook once `sl_heap_prepare` has run. */
#ifndef SL_RUBY_VM_HEAP_H
#define SL_RUBY_VM_HEAP_H

#include "adapters/ruby/vm/ruby_api.h"
#include "slotlight/slotlight.h"

/* Gets the other functions ready, outside any hook. Returns NULL, or why this Ruby's collector
 * can't be followed. */
const char *sl_heap_prepare(void);

enum {
    SL_HEAP_MARKED = 1,
    /* A minor collection starts with these objects marked: the old, and what they hold. */
    SL_HEAP_UNCOLLECTIBLE = 2,
    SL_HEAP_PINNED = 4,
};

/* Returns an object's SL_HEAP_* bits. */
unsigned sl_heap_flags(VALUE object);

/* Says whether an object is dead, young or old. Call it only between the end of marking and the
 * start of the sweep. */
sl_fate sl_heap_fate(VALUE object);

/* Whether pages' headers are as page_header.h has them. */
bool sl_heap_reads_pages(void);

/* Whether an object has no write barrier. It is false where the pages can't be read. */
bool sl_heap_is_unprotected(uintptr_t object);

uint32_t sl_heap_slot_size(VALUE object);

/* Returns the bytes of an object's slot and of what it has malloc'd. It crashes on an object that
 * is still being built, so it is for the dead at the end of marking, and for the living outside the
 * GC. */
uint64_t sl_heap_size(VALUE object);

static inline bool sl_heap_is_object(VALUE slot)
{
    enum ruby_value_type type = RB_BUILTIN_TYPE(slot);
    return type != T_NONE && type != T_ZOMBIE && type != T_MOVED;
}

typedef int sl_page_visitor(void *start, void *end, size_t slot_size, void *context);

/* Visits each page, after finishing any collection in progress. Inside a hook it works only where
 * none is under way: before a start, at the end of marking and at the end of a sweep. */
void sl_heap_visit_pages(sl_page_visitor *visit, void *context);

/* Counts the objects that `is_wanted` accepts. Call it outside any hook. */
size_t sl_heap_count(bool (*is_wanted)(VALUE object));

/* Names a kind of internal object, such as "callcache". */
const char *sl_heap_internal_kind_name(unsigned kind);

/* Read GC.stat's total_allocated_objects and major_gc_count. */
uint64_t sl_heap_total_allocated(void);
uint64_t sl_heap_full_collections(void);

#endif
