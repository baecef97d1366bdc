#include "adapters/ruby/vm/ractors.h"

#include "adapters/ruby/vm/heap.h"
#include "adapters/ruby/vm/threads.h"

/* The start of Ruby's VM. */
typedef struct {
    VALUE self;
    void *ractors[2];
    _Atomic unsigned ractor_count;
    unsigned blocking_count;
    const void *main_ractor;
    const sl_vm_thread *main_thread;
} vm_head;

static rb_ractor_local_key_t main_key;
static const vm_head *vm; /* NULL if it failed its self-test */

bool sl_ractors_prepare(void)
{
    const vm_head *head = sl_vm_of_threads();
    if (head && head->main_thread != sl_vm_thread_of(rb_thread_main()) && head->ractor_count > 1)
        return false;
    main_key = rb_ractor_local_storage_value_newkey();
    rb_ractor_local_storage_value_set(main_key, Qtrue);
    if (head && head->main_thread == sl_vm_thread_of(rb_thread_main()) && head->ractor_count > 0 &&
        (head->ractor_count > 1 || head->ractors[0] == head->ractors[1]))
        vm = head;
    return true;
}

bool sl_ractors_in_main(void)
{
    return rb_ractor_local_storage_value(main_key) == Qtrue;
}

bool sl_ractors_surely_alone(void)
{
    return vm && vm->ractor_count == 1;
}

bool sl_ractors_others_running(void)
{
    return vm ? vm->ractor_count > 1 : sl_heap_count(sl_is_ractor) > 1;
}

bool sl_ractors_may_have_run(void)
{
#if RUBY_API_VERSION_CODE < 30300
    /* Exported until 3.3, and null from the first Ractor.new on. */
    extern void *ruby_single_main_ractor;
    return !ruby_single_main_ractor;
#else
    return true;
#endif
}
