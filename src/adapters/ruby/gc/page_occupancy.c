#include "adapters/ruby/gc/page_occupancy.h"

#include "adapters/ruby/core/session.h"
#include "adapters/ruby/vm/heap.h"

static VALUE pages_key;
static uint64_t page_size;

void sl_page_occupancy_prepare(void)
{
    VALUE constants = rb_const_get(rb_mGC, rb_intern("INTERNAL_CONSTANTS"));
    VALUE size = rb_hash_lookup(constants, ID2SYM(rb_intern("HEAP_PAGE_SIZE")));
    page_size = FIXNUM_P(size) ? FIX2ULONG(size) : 0;
    pages_key = ID2SYM(rb_intern("heap_allocated_pages"));
}

static int add_page(void *start, void *end, size_t slot_size, void *is_swept)
{
    uint32_t slots = 0;
    uint32_t survivors = 0;
    for (VALUE slot = (VALUE)start; slot < (VALUE)end; slot += slot_size, slots++)
        survivors +=
            sl_heap_is_object(slot) && (*(bool *)is_swept || sl_heap_fate(slot) != SL_FATE_DEAD);
    sl_survey_add_page(sl_session.recorder, (uintptr_t)start, (uint32_t)slot_size, slots,
                       survivors);
    return 0;
}

static void take(bool is_needed, bool is_swept)
{
    if (!sl_survey_begin(sl_session.recorder, is_needed))
        return;
    sl_heap_visit_pages(add_page, &is_swept);
    if (!is_swept)
        sl_survey_add_unprotected(sl_session.recorder, sl_heap_is_unprotected);
    sl_survey_end(sl_session.recorder, rb_gc_count());
}

void sl_page_occupancy_after_marking(bool is_needed)
{
    take(is_needed, false);
}

/* Or else the last word would be the fragmentation that the program has just cured. */
void sl_page_occupancy_after_compaction(void)
{
    take(true, true);
}

uint64_t sl_page_occupancy_heap_bytes(void)
{
    return rb_gc_stat(pages_key) * page_size;
}

void sl_page_occupancy_note_memory(bool is_needed)
{
    sl_recorder_note_memory(sl_session.recorder, sl_page_occupancy_heap_bytes(), is_needed);
}
