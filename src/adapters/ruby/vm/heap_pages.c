#include "adapters/ruby/vm/heap_pages.h"

#include "adapters/ruby/vm/gc_statistics.h"
#include "adapters/ruby/vm/heap.h"

#define NAMED(name) [RUBY_##name] = #name
static const char *const type_names[RUBY_T_MASK + 1] = {
    NAMED(T_OBJECT), NAMED(T_CLASS), NAMED(T_MODULE), NAMED(T_FLOAT),   NAMED(T_STRING),
    NAMED(T_REGEXP), NAMED(T_ARRAY), NAMED(T_HASH),   NAMED(T_STRUCT),  NAMED(T_BIGNUM),
    NAMED(T_FILE),   NAMED(T_DATA),  NAMED(T_MATCH),  NAMED(T_COMPLEX), NAMED(T_RATIONAL),
    NAMED(T_SYMBOL), NAMED(T_IMEMO), NAMED(T_NODE),   NAMED(T_ICLASS),  NAMED(T_ZOMBIE),
    NAMED(T_MOVED),
};

static VALUE state_key, idle_state;

typedef struct {
    sl_vector *pages;
    bool is_whole;
} listing;

void sl_heap_pages_prepare(void)
{
    state_key = ID2SYM(rb_intern("state"));
    idle_state = ID2SYM(rb_intern("none"));
}

bool sl_heap_pages_start_may_follow(void)
{
    return rb_gc_latest_gc_info(state_key) == idle_state;
}

static int list_page(void *start, void *end, size_t slot_size, void *context)
{
    listing *list = context;
    sl_heap_page page = {(VALUE)start, (VALUE)end, (uint32_t)slot_size};
    list->is_whole &= sl_vector_push(list->pages, &page) != NULL;
    return 0;
}

bool sl_heap_pages_list(sl_vector *pages)
{
    listing list = {pages, true};
    pages->count = 0;
    sl_heap_visit_pages(list_page, &list);
    return list.is_whole;
}

const char *sl_heap_type_name(unsigned type)
{
    return type_names[type & RUBY_T_MASK];
}
