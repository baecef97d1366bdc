#include "adapters/ruby/vm/heap.h"

#include <string.h>

#include "adapters/ruby/vm/page_header.h"
#include "base/compiler.h"

size_t rb_obj_memsize_of(VALUE object);
const char *rb_imemo_name(unsigned kind);
void rb_objspace_each_objects(int (*visit_page)(void *, void *, size_t, void *), void *context);

enum {
    /* Each kind of answer from a page's header is checked this often in a row, and then rarely. */
    FIRST_CHECKS = 1024,
    UNCHECKED_RUN = 1024,
};

static bool reads_pages;
static uint64_t checks[SL_FATE_OLD + 1];
static uint32_t unchecked_left[SL_FATE_OLD + 1];
static VALUE total_allocated_key;
static VALUE full_collections_key;
/* In the order of the SL_HEAP_* bits. */
static const char *const flag_names[] = {"marked", "uncollectible", "pinned"};
static ID flag_ids[SL_COUNT_OF(flag_names)];

static unsigned flag_named(ID name)
{
    unsigned flag = 0;
    for (unsigned bit = 0; bit < SL_COUNT_OF(flag_ids); bit++)
        flag |= (unsigned)(name == flag_ids[bit]) << bit;
    return flag;
}

#if RUBY_API_VERSION_CODE >= 40000

typedef struct {
    ID name;
    VALUE value;
} metadata_entry;

const metadata_entry *rb_gc_object_metadata(VALUE object);

unsigned sl_heap_flags(VALUE object)
{
    unsigned flags = 0;
    for (const metadata_entry *entry = rb_gc_object_metadata(object); entry->name; entry++)
        flags |= flag_named(entry->name);
    return flags;
}

#else

size_t rb_obj_gc_flags(VALUE object, ID *flags, size_t capacity);

unsigned sl_heap_flags(VALUE object)
{
    ID names[8];
    unsigned flags = 0;
    for (size_t count = rb_obj_gc_flags(object, names, SL_COUNT_OF(names)); count > 0; count--)
        flags |= flag_named(names[count - 1]);
    return flags;
}

#endif

static sl_fate ask_for_fate(VALUE object)
{
#if RUBY_API_VERSION_CODE < 30400
    int rb_objspace_marked_object_p(VALUE object);
    if (!rb_objspace_marked_object_p(object))
        return SL_FATE_DEAD;
#endif
    unsigned flags = sl_heap_flags(object);
    if (!(flags & SL_HEAP_MARKED))
        return SL_FATE_DEAD;
    return flags & SL_HEAP_UNCOLLECTIBLE ? SL_FATE_OLD : SL_FATE_YOUNG;
}

SL_SLOW_PATH static sl_fate check_fate(VALUE object, sl_fate read)
{
    sl_fate fate = ask_for_fate(object);
    reads_pages &= fate == read;
    /* Any bitmap that is empty would agree about the dead. */
    bool is_trusted = ++checks[read] >= FIRST_CHECKS &&
                      checks[SL_FATE_YOUNG] + checks[SL_FATE_OLD] >= FIRST_CHECKS;
    unchecked_left[read] = is_trusted ? UNCHECKED_RUN : 0;
    return fate;
}

sl_fate sl_heap_fate(VALUE object)
{
    if (SL_UNLIKELY(!reads_pages))
        return check_fate(object, SL_FATE_DEAD);
    sl_fate fate = sl_vm_page_fate(object);
    return SL_UNLIKELY(unchecked_left[fate]-- == 0) ? check_fate(object, fate) : fate;
}

bool sl_heap_is_unprotected(uintptr_t object)
{
    return reads_pages && sl_vm_page_is_unprotected(object);
}

void sl_heap_visit_pages(sl_page_visitor *visit, void *context)
{
    rb_objspace_each_objects(visit, context);
}

static uint32_t ask_for_slot_size(VALUE object)
{
#if RUBY_API_VERSION_CODE >= 30200
    size_t rb_gc_obj_slot_size(VALUE object);
    return (uint32_t)rb_gc_obj_slot_size(object);
#else
    (void)object;
    return 5 * sizeof(VALUE);
#endif
}

bool sl_heap_reads_pages(void)
{
    return reads_pages;
}

uint32_t sl_heap_slot_size(VALUE object)
{
    return SL_UNLIKELY(!reads_pages) ? ask_for_slot_size(object) : sl_vm_page_of(object)->slot_size;
}

/* Most objects are strings, arrays, hashes and structs that lie wholly in their slots. A small hash
 * does from 3.3, and a struct's flags have its length only if it does. */
static bool owns_no_memory(VALUE object)
{
    VALUE flags = RBASIC(object)->flags;
#if RUBY_API_VERSION_CODE < 40000
    if (flags & RUBY_FL_EXIVAR)
        return false;
#endif
    return (flags & (RUBY_T_MASK | RSTRING_NOEMBED)) == RUBY_T_STRING ||
           (flags & (RUBY_T_MASK | RARRAY_EMBED_FLAG)) == (RUBY_T_ARRAY | RARRAY_EMBED_FLAG) ||
           (RUBY_API_VERSION_CODE >= 30300 &&
            (flags & (RUBY_T_MASK | RUBY_FL_USER3)) == RUBY_T_HASH) ||
           ((flags & RUBY_T_MASK) == RUBY_T_STRUCT && flags & (RUBY_FL_USER1 | RUBY_FL_USER2));
}

uint64_t sl_heap_size(VALUE object)
{
    return owns_no_memory(object) ? sl_heap_slot_size(object) : rb_obj_memsize_of(object);
}

typedef struct {
    bool (*is_wanted)(VALUE object);
    size_t count;
} counting;

static int count_in_page(void *start, void *end, size_t slot_size, void *context)
{
    counting *wanted = context;
    for (VALUE slot = (VALUE)start; slot < (VALUE)end; slot += slot_size)
        wanted->count += RB_BUILTIN_TYPE(slot) != T_NONE && wanted->is_wanted(slot);
    return 0;
}

size_t sl_heap_count(bool (*is_wanted)(VALUE object))
{
    counting wanted = {is_wanted, 0};
    sl_heap_visit_pages(count_in_page, &wanted);
    return wanted.count;
}

const char *sl_heap_internal_kind_name(unsigned kind)
{
    return rb_imemo_name(kind);
}

uint64_t sl_heap_total_allocated(void)
{
    return rb_gc_stat(total_allocated_key);
}

uint64_t sl_heap_full_collections(void)
{
    return rb_gc_stat(full_collections_key);
}

static bool has_constant(const char *name, long value)
{
    ID table = rb_intern("INTERNAL_CONSTANTS");
    VALUE constants = rb_const_defined_at(rb_mGC, table) ? rb_const_get(rb_mGC, table) : Qnil;
    return RB_TYPE_P(constants, T_HASH) &&
           rb_hash_lookup(constants, ID2SYM(rb_intern(name))) == LONG2FIX(value);
}

/* A debug build pads its slots, and so has other bitmaps. */
static bool has_known_pages(void)
{
    return sizeof(VALUE) == 8 && has_constant("HEAP_PAGE_SIZE", SL_VM_PAGE_SIZE) &&
           has_constant("HEAP_PAGE_OBJ_LIMIT", SL_VM_PAGE_SIZE / SL_VM_SMALLEST_SLOT) &&
           sl_vm_page_of(rb_cObject)->slot_size == ask_for_slot_size(rb_cObject);
}

const char *sl_heap_prepare(void)
{
#if RUBY_API_VERSION_CODE >= 30400
    const char *rb_gc_active_gc_name(void);
    if (strcmp(rb_gc_active_gc_name(), "default") != 0)
        return "this Ruby runs another collector than the default one";
#endif
    total_allocated_key = ID2SYM(rb_intern("total_allocated_objects"));
    full_collections_key = ID2SYM(rb_intern("major_gc_count"));
    for (size_t i = 0; i < SL_COUNT_OF(flag_ids); i++)
        flag_ids[i] = rb_intern(flag_names[i]);
    /* Each interns symbols on its first call, which a hook must not do. */
    sl_heap_total_allocated();
    sl_heap_flags(rb_cObject);
    reads_pages = has_known_pages();
    return NULL;
}
