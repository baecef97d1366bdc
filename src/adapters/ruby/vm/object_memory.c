#include "adapters/ruby/vm/object_memory.h"

#include "adapters/ruby/vm/buffers.h"
#include "adapters/ruby/vm/heap.h"
#include "adapters/ruby/vm/page_header.h"

enum {
    /* Before 3.3 a small hash and a struct of over three members are outside their slots. */
    HAS_SMALL_BUFFERS = RUBY_API_VERSION_CODE < 30300,
    SMALL_HASH_WORDS = 16,
    STRUCT_LENGTH_FLAGS = RUBY_FL_USER1 | RUBY_FL_USER2,
    TABLE_ENTRY_WORDS = 3,
    VARIABLES_WORD = RUBY_API_VERSION_CODE < 30200 ? 3 : 2,
    /* A page has more bitmaps than `sl_vm_page` names. */
    MORE_BITMAPS = RUBY_API_VERSION_CODE < 30300 ? 2 : 5,
};

static void visit_hash(VALUE hash, sl_vm_memory_visitor *visit)
{
    const st_table *table = sl_vm_table_of(hash);
    const void *outside = ((const void *const *)hash)[2];
    if (HAS_SMALL_BUFFERS && outside)
        visit(hash, outside, table ? sizeof *table : SMALL_HASH_WORDS * sizeof(VALUE));
    if (table && table->entries)
        visit(hash, table->entries, TABLE_ENTRY_WORDS * sizeof(VALUE) << table->entry_power);
    if (table && table->bins)
        visit(hash, table->bins, (size_t)1 << table->bin_power << table->size_ind);
}

/* 4.0 turned the flag's meaning around. */
static bool has_variables_outside(VALUE object)
{
#if RUBY_API_VERSION_CODE < 40000
    return !RB_FL_ANY_RAW(object, ROBJECT_EMBED);
#else
    return RB_FL_ANY_RAW(object, ROBJECT_HEAP);
#endif
}

static void visit_object(VALUE object, size_t slot_size, sl_vm_memory_visitor *visit)
{
    const VALUE *words = (const VALUE *)object;
    unsigned storage = sl_vm_storage_of(object);
    enum ruby_value_type type = RB_BUILTIN_TYPE(object);
    if (storage == SL_VM_HEAP_STRING && !RB_FL_ANY_RAW(object, SL_VM_STRING_IS_STATIC))
        visit(object, sl_vm_buffer_of(object), (size_t)RSTRING(object)->as.heap.aux.capa);
    else if (storage == SL_VM_HEAP_ARRAY)
        visit(object, sl_vm_buffer_of(object),
              sl_vm_is_root(object) ? sl_vm_root_bytes(object)
                                    : (size_t)RARRAY(object)->as.heap.aux.capa * sizeof(VALUE));
    else if (type == T_HASH)
        visit_hash(object, visit);
    else if (type == T_STRUCT && HAS_SMALL_BUFFERS && !RB_FL_ANY_RAW(object, STRUCT_LENGTH_FLAGS))
        visit(object, (const void *)words[3], words[2] * sizeof(VALUE));
    else if (type == T_OBJECT && has_variables_outside(object) && words[VARIABLES_WORD])
        visit(object, (const void *)words[VARIABLES_WORD], sl_heap_size(object) - slot_size);
}

void sl_vm_visit_memory_of_page(VALUE start, VALUE end, size_t slot_size,
                                sl_vm_memory_visitor *visit)
{
    if (sl_heap_reads_pages())
        visit(0, sl_vm_page_of(start),
              sizeof(sl_vm_page) + MORE_BITMAPS * sizeof(uint64_t[SL_VM_BITMAP_WORDS]));
    for (VALUE slot = start; sl_vm_knows_buffers && slot < end; slot += slot_size)
        visit_object(slot, slot_size, visit);
}
