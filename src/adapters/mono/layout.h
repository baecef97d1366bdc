/* SGen's and the JIT's private structures, as they are in 6.8 and 6.12. Each is found or checked
 * against a live example before it is used. Nothing here takes a lock. */
#ifndef SL_ADAPTERS_MONO_LAYOUT_H
#define SL_ADAPTERS_MONO_LAYOUT_H

#include <stdbool.h>
#include <stddef.h>

#include "adapters/mono/mono_api.h"

#ifdef __x86_64__
#define SL_MONO_IS_X86_64 1
#else
#define SL_MONO_IS_X86_64 0
#endif

enum {
    SL_LAYOUT_LARGEST_SMALL_OBJECT = 8000,
    SL_LAYOUT_ALIGNMENT = 8,
};

static inline size_t sl_layout_size_of(MonoObject *object)
{
    size_t size = mono_object_get_size_internal(object);
    return (size + SL_LAYOUT_ALIGNMENT - 1) / SL_LAYOUT_ALIGNMENT * SL_LAYOUT_ALIGNMENT;
}

/* ---- Threads ---- */

/* A thread-local allocation buffer. A collection sets all to 0. */
typedef struct {
    uintptr_t start;
    uintptr_t next;
    uintptr_t next_scan_start;
    uintptr_t end;
} sl_tlab;

/* Finds where threads keep their TLAB, from a nursery object that the caller has just made. */
bool sl_layout_find_tlab(const MonoObject *object, size_t size);

/* Returns the calling thread's TLAB, or NULL. */
const sl_tlab *sl_layout_tlab(void);

/* Finds where threads keep their transitions. Call it on one that has just been attached. */
void sl_layout_find_transitions(void);
bool sl_layout_knows_transitions(void);

/* Returns the word that has the address of the calling thread's newest transition, or NULL. */
const uintptr_t *sl_layout_transitions(void);

/* A call from managed code into native code: Mono's "last managed frame". It lies on the stack. */
typedef struct {
    uintptr_t older; /* with SL_TRANSITION_FLAGS in its low bits */
    uintptr_t bp;
    uintptr_t sp;        /* the return address is just below it */
    uintptr_t registers; /* only with SL_TRANSITION_IN_TRAMPOLINE: all 16, and then the ip */
} sl_transition;

enum {
    SL_TRANSITION_IS_SPECIAL = 2, /* the debugger's or the interpreter's */
    SL_TRANSITION_IN_TRAMPOLINE = 4,
    SL_TRANSITION_FLAGS = 7,

    SL_REGISTER_SP = 4,
    SL_REGISTER_BP = 5,
    SL_REGISTER_IP = 16,
};

/* ---- The old generation ---- */

/* Checks the header of a new old object's block, or of a large object. After one failure, nothing
 * more is read from any old object, and all count as alive. */
bool sl_layout_check_old(const MonoObject *object, size_t size);
bool sl_layout_knows_old(void);

/* Returns an old object's size. SGen reports the pinned copy of a literal or interned string before
 * it has a length, so such a string counts as the room that it was given. */
size_t sl_layout_size_of_old(MonoObject *object);

/* Returns whether a small old object, which has passed `sl_layout_check_old`, can never move. */
bool sl_layout_is_in_pinned_block(const MonoObject *object);

/* ---- Between the end of a marking and its sweep ---- */

/* Checks the mark bits of a major collection against one of its roots. */
void sl_layout_check_root(MonoObject *root);

/* Return an object's address after the collection, or 0 if it is dead. */
uintptr_t sl_layout_trace_minor(uintptr_t object, uint64_t size);
uintptr_t sl_layout_trace_major(uintptr_t object, uint64_t size);

#endif
