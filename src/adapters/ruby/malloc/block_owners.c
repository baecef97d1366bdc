#include "adapters/ruby/malloc/block_owners.h"

#include <sys/mman.h>
#include <unistd.h>

#include "adapters/native/c_stacks.h"
#include "adapters/native/owners.h"
#include "adapters/ruby/objects/classes.h"
#include "adapters/ruby/vm/buffers.h"
#include "adapters/ruby/vm/gc_statistics.h"
#include "adapters/ruby/vm/heap.h"
#include "adapters/ruby/vm/ractors.h"
#include "base/compiler.h"

enum {
    /* How far into an extension's structure its buffers' addresses are looked for. */
    STRUCTURE_WORDS = 32,
};

static bool is_on;
static bool is_asking;

void sl_block_owners_enable(bool is_enabled)
{
    is_on = is_enabled;
}

/* ---- Ruby's own blocks ---- */

static inline void note(const void *buffer, const char *class_name)
{
    if (SL_UNLIKELY(sl_block_may_be_sampled((uintptr_t)buffer)))
        sl_owners_note((uintptr_t)buffer, sl_text_of_literal(class_name));
}

static int look_at_containers(void *start, void *end, size_t slot_size, SL_UNUSED void *context)
{
    for (VALUE slot = (VALUE)start; slot < (VALUE)end; slot += slot_size) {
        unsigned storage = sl_vm_storage_of(slot);
        const st_table *table = sl_vm_table_of(slot);
        if (storage == SL_VM_HEAP_STRING || storage == SL_VM_HEAP_ARRAY) {
            note(sl_vm_buffer_of(slot), storage == SL_VM_HEAP_STRING ? "String" : "Array");
        } else if (table) {
            note(table, "Hash");
            note(table->entries, "Hash");
            note(table->bins, "Hash");
        }
    }
    return 0;
}

void sl_block_owners_after_marking(bool is_last)
{
    if (!is_on || is_asking || !sl_vm_knows_buffers || !sl_owners_begin(true, is_last))
        return;
    sl_heap_visit_pages(look_at_containers, NULL);
    sl_owners_end();
}

/* ---- Extensions' blocks ---- */

static void ask_about(VALUE object, uintptr_t address)
{
    static sl_text_room room;
    uint64_t size = sl_block_may_be_sampled(address) ? sl_owners_block_size(address) : 0;
    if (size && sl_heap_size(object) - sl_heap_slot_size(object) >= size - size / 8)
        sl_owners_note(address, sl_class_text(&room, sl_class_key_of(object)));
}

/* An extension may keep a number where its structure's address belongs. */
static bool is_resident(uintptr_t page, uintptr_t *last_page)
{
    unsigned char state = 0;
    if (page != *last_page && (mincore((void *)page, 1, &state) != 0 || !(state & 1)))
        return false;
    *last_page = page;
    return page != 0;
}

/* A structure's size is not known, and the page after it may be unreadable. */
static void ask_about_structure(VALUE object, uintptr_t page_size, uintptr_t *last_page)
{
    const uintptr_t *words = sl_vm_data_of(object);
    uintptr_t page = (uintptr_t)words & -page_size;
    ask_about(object, (uintptr_t)words);
    if ((uintptr_t)words % sizeof *words != 0 || !is_resident(page, last_page))
        return;
    for (size_t i = 0; i < STRUCTURE_WORDS && (uintptr_t)&words[i] < page + page_size; i++)
        ask_about(object, words[i]);
}

static int look_at_data(void *start, void *end, size_t slot_size, SL_UNUSED void *context)
{
    uintptr_t page_size = (uintptr_t)sysconf(_SC_PAGESIZE);
    uintptr_t last_page = 0;
    for (VALUE slot = (VALUE)start; slot < (VALUE)end; slot += slot_size) {
        if (!RB_TYPE_P(slot, T_DATA) || !RTYPEDDATA_P(slot))
            continue;
        uintptr_t sizer = (uintptr_t)RTYPEDDATA_TYPE(slot)->function.dsize;
        if (sizer && !sl_is_runtime_code(sizer))
            ask_about_structure(slot, page_size, &last_page);
    }
    return 0;
}

void sl_block_owners_ask_extensions(bool is_last)
{
    if (!is_on || !sl_ractors_surely_alone() || (!is_last && sl_gc_is_marking()) ||
        !sl_owners_begin(false, is_last))
        return;
    is_asking = true;
    sl_heap_visit_pages(look_at_data, NULL);
    is_asking = false;
    sl_owners_end();
}
