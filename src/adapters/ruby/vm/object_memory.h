/* Where CRuby's objects and pages keep memory outside their slots, as it is in 3.1 to 4.0. It works
 * wherever the heap's pages can be visited. */
#ifndef SL_RUBY_VM_OBJECT_MEMORY_H
#define SL_RUBY_VM_OBJECT_MEMORY_H

#include "adapters/ruby/vm/ruby_api.h"

enum {
    /* The flags that change as an object ages. From 3.3 the age itself is in a bitmap. */
    SL_VM_AGE_FLAGS = RUBY_API_VERSION_CODE < 30300 ? 3 << 5 : 1 << 5,
};

/* `object` is 0 for the collector's bitmaps. */
typedef void sl_vm_memory_visitor(VALUE object, const void *address, size_t size);

/* Visits the buffers of a page's strings, arrays, hashes, structs and plain objects. */
void sl_vm_visit_memory_of_page(VALUE start, VALUE end, size_t slot_size,
                                sl_vm_memory_visitor *visit);

#endif
