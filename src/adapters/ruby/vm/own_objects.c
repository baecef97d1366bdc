#include "adapters/ruby/vm/own_objects.h"

VALUE sl_own_allocations_thread;

static VALUE allocated_key, moved_key;
static uint64_t count;

uint64_t sl_objects_counted_twice(void)
{
    return RUBY_API_VERSION_CODE >= 30400 ? rb_gc_stat(moved_key) : 0;
}

uint64_t sl_objects_allocated_by_program(void)
{
    return rb_gc_stat(allocated_key) - sl_objects_counted_twice() - count;
}

void sl_own_objects_prepare(void)
{
    allocated_key = ID2SYM(rb_intern("total_allocated_objects"));
    moved_key = ID2SYM(rb_intern("total_moved_objects"));
}

static VALUE end_own_allocations(VALUE unused)
{
    sl_own_allocations_thread = 0;
    return unused;
}

VALUE sl_own_objects_make(VALUE (*make)(VALUE), VALUE argument)
{
    uint64_t before = sl_objects_allocated_by_program();
    sl_own_allocations_thread = rb_thread_current();
    VALUE made = rb_ensure(make, argument, end_own_allocations, Qnil);
    count += sl_objects_allocated_by_program() - before;
    return made;
}
