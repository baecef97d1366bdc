/* How CRuby's strings and arrays share buffers, as it is in 3.1 to 4.0. To share one, Ruby makes a
 * new object, the shared root, moves the buffer to it, and has the first owner and every sharer
 * point to it. These read only an object's own slot, so they work in any hook. */
#ifndef SL_RUBY_VM_BUFFERS_H
#define SL_RUBY_VM_BUFFERS_H

#include "adapters/ruby/vm/layout.h"

enum {
    SL_VM_STRING_IS_ROOT = RUBY_FL_USER5,
    SL_VM_STRING_IS_STATIC = RUBY_FL_USER18,
    SL_VM_ARRAY_IS_ROOT = RUBY_API_VERSION_CODE < 30200 ? RUBY_FL_USER5 : RUBY_FL_USER12,
    /* For a string this flag means a buffer outside the slot, and for an array the opposite. */
    SL_VM_EMBED_FLAG = RUBY_FL_USER1,
    SL_VM_HEAP_STRING = RUBY_T_STRING | SL_VM_EMBED_FLAG,
    SL_VM_HEAP_ARRAY = RUBY_T_ARRAY,
    SL_VM_STORAGE_MASK = RUBY_T_MASK | SL_VM_EMBED_FLAG | RUBY_ELTS_SHARED,
    /* Up to this size, the contents can lie in a slot, and sharing them makes a real copy. */
    SL_VM_EMBEDDED_MAX = RUBY_API_VERSION_CODE < 30200 ? 0 : 640,
};

/* Whether the self-test has passed. */
extern bool sl_vm_knows_buffers;

/* Runs the self-test. Call it outside any hook. */
void sl_vm_buffers_prepare(void);

/* Returns SL_VM_HEAP_STRING or SL_VM_HEAP_ARRAY if the object has a buffer of its own. */
static inline unsigned sl_vm_storage_of(VALUE object)
{
    return RBASIC(object)->flags & SL_VM_STORAGE_MASK;
}

/* Returns the buffer of a string or an array whose contents are outside its slot. */
static inline const void *sl_vm_buffer_of(VALUE object)
{
    return RB_BUILTIN_TYPE(object) == RUBY_T_STRING ? (const void *)RSTRING(object)->as.heap.ptr
                                                    : RARRAY(object)->as.heap.ptr;
}

/* Whether a new object could be about to become a shared root. On 3.1 all strings are born alike.
 */
static inline bool sl_vm_may_become_root(VALUE object)
{
    if (RB_BUILTIN_TYPE(object) == RUBY_T_ARRAY)
        return !RBASIC_CLASS(object);
    return RB_BUILTIN_TYPE(object) == RUBY_T_STRING &&
           (RUBY_API_VERSION_CODE < 30200 || RBASIC(object)->flags & SL_VM_EMBED_FLAG);
}

static inline bool sl_vm_is_root(VALUE object)
{
    VALUE flags = RBASIC(object)->flags;
    return (flags & (SL_VM_STORAGE_MASK | SL_VM_STRING_IS_ROOT)) ==
               (SL_VM_HEAP_STRING | SL_VM_STRING_IS_ROOT) ||
           (flags & (SL_VM_STORAGE_MASK | SL_VM_ARRAY_IS_ROOT)) ==
               (SL_VM_HEAP_ARRAY | SL_VM_ARRAY_IS_ROOT);
}

/* The size of a shared root's buffer, or 0 once the first owner has taken that back. */
static inline uint64_t sl_vm_root_bytes(VALUE root)
{
    if (sl_vm_storage_of(root) == SL_VM_HEAP_ARRAY)
        return (uint64_t)RARRAY(root)->as.heap.len * sizeof(VALUE);
    bool has_buffer = sl_vm_storage_of(root) == SL_VM_HEAP_STRING &&
                      !(RBASIC(root)->flags & SL_VM_STRING_IS_STATIC);
    return has_buffer ? (uint64_t)RSTRING(root)->as.heap.aux.capa + 1 : 0;
}

/* The object whose buffer this one uses, or 0. */
static inline VALUE sl_vm_root_of(VALUE object)
{
    if (sl_vm_storage_of(object) == (SL_VM_HEAP_STRING | RUBY_ELTS_SHARED))
        return RSTRING(object)->as.heap.aux.shared;
    bool is_shared = sl_vm_storage_of(object) == (SL_VM_HEAP_ARRAY | RUBY_ELTS_SHARED);
    return is_shared ? RARRAY(object)->as.heap.aux.shared_root : 0;
}

/* A hash's table, or NULL for a small hash and for any other object. */
static inline const st_table *sl_vm_table_of(VALUE object)
{
    if ((RBASIC(object)->flags & (RUBY_T_MASK | RUBY_FL_USER3)) != (RUBY_T_HASH | RUBY_FL_USER3))
        return NULL;
    const VALUE *words = (const VALUE *)object;
    return (const st_table *)(RUBY_API_VERSION_CODE < 30300 ? words[2] : (VALUE)&words[3]);
}

/* The structure of an extension's typed object, which from 3.3 may lie in its slot. */
static inline const void *sl_vm_data_of(VALUE object)
{
#if RUBY_API_VERSION_CODE >= 30300
    return RTYPEDDATA_GET_DATA(object);
#else
    return RTYPEDDATA_DATA(object);
#endif
}

#endif
