#include "adapters/ruby/vm/buffers.h"

#include "adapters/ruby/vm/heap.h"
#include "adapters/ruby/vm/own_objects.h"

enum {
    TEST_LENGTH = 1024,
    TEST_KEYS = 20,
};

bool sl_vm_knows_buffers;

static bool moves_when_shared(VALUE owner, VALUE (*share)(VALUE, long, long))
{
    const void *buffer = sl_vm_buffer_of(owner);
    if (sl_vm_root_of(owner) || sl_vm_is_root(owner))
        return false;
    VALUE sharer = share(owner, 1, TEST_LENGTH - 1);
    VALUE root = sl_vm_root_of(owner);
    return root && sl_vm_root_of(sharer) == root && sl_vm_is_root(root) &&
           sl_vm_buffer_of(root) == buffer &&
           sl_heap_size(root) == sl_heap_slot_size(root) + sl_vm_root_bytes(root);
}

static bool finds_table(VALUE hash)
{
    if (sl_vm_table_of(hash))
        return false;
    for (int key = 0; key < TEST_KEYS; key++)
        rb_hash_aset(hash, INT2FIX(key), Qnil);
    return sl_vm_table_of(hash) && sl_vm_table_of(hash)->num_entries == TEST_KEYS;
}

static VALUE run_self_test(VALUE unused)
{
    (void)unused;
    bool passes = moves_when_shared(rb_str_new(NULL, TEST_LENGTH), rb_str_subseq) &&
                  moves_when_shared(rb_ary_resize(rb_ary_new(), TEST_LENGTH), rb_ary_subseq) &&
                  finds_table(rb_hash_new());
    return passes ? Qtrue : Qfalse;
}

void sl_vm_buffers_prepare(void)
{
    if (!sl_vm_knows_buffers)
        sl_vm_knows_buffers = RTEST(sl_own_objects_make(run_self_test, Qnil));
}
