#include "adapters/ruby/vm/ractors.h"

#include "adapters/ruby/vm/heap.h"

static rb_ractor_local_key_t main_key;
static VALUE count_method;

void sl_ractors_prepare(void)
{
    main_key = rb_ractor_local_storage_value_newkey();
    rb_ractor_local_storage_value_set(main_key, Qtrue);
    /* Bound now, so that a later override is never called. */
    rb_gc_register_address(&count_method);
    count_method = rb_obj_method(rb_cRactor, ID2SYM(rb_intern("count")));
}

bool sl_ractors_in_main(void)
{
    return rb_ractor_local_storage_value(main_key) == Qtrue;
}

bool sl_ractors_others_running(void)
{
    return rb_method_call(0, NULL, count_method) != INT2FIX(1);
}

bool sl_ractors_others_in_heap(void)
{
    return sl_heap_count(sl_is_ractor) > 1;
}

bool sl_ractors_forbid_allocation_hook(void)
{
#if RUBY_API_VERSION_CODE < 30300
    /* Exported until 3.3, and null from the first Ractor.new on. */
    extern void *ruby_single_main_ractor;
    return !ruby_single_main_ractor;
#elif RUBY_API_VERSION_CODE == 30400
    bool rb_gc_multi_ractor_p(void);
    return rb_gc_multi_ractor_p();
#else
    return false;
#endif
}
