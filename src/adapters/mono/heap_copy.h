/* A compact copy of the heap's roots and references. It is written while the world is stopped, so
 * it takes its memory straight from the kernel, and is read once names can be looked up. */
#ifndef SL_ADAPTERS_MONO_HEAP_COPY_H
#define SL_ADAPTERS_MONO_HEAP_COPY_H

#include <stdbool.h>
#include <stddef.h>

#include "adapters/mono/mono_api.h"

enum {
    SL_COPY_REFERENCES_MAX = 128,
};

/* One object. If it has more references than fit, several of these come in a row. */
typedef struct {
    uintptr_t address;
    MonoVTable *vtable;
    uint64_t bytes;
    size_t count;
    uintptr_t targets[SL_COPY_REFERENCES_MAX];
    uintptr_t offsets[SL_COPY_REFERENCES_MAX];
} sl_copied_object;

void sl_heap_copy_forget_roots(void);
void sl_heap_copy_add_root(const void *slot, const MonoObject *object);

/* Copies every object. Call it after a major collection, just before the world starts again. */
void sl_heap_copy_add_objects(void);

/* Returns false if memory ran out during the copy. */
bool sl_heap_copy_is_whole(void);

void sl_heap_copy_visit_roots(void (*visit)(uintptr_t slot, uintptr_t object));
void sl_heap_copy_visit_objects(void (*visit)(const sl_copied_object *object));
void sl_heap_copy_free(void);

#endif
