/* Copies of a thread's stack, taken where Mono must not be called, that wait for the unwind thread.
 */
#ifndef SL_ADAPTERS_MONO_SAVED_STACKS_H
#define SL_ADAPTERS_MONO_SAVED_STACKS_H

#include "adapters/mono/mutators.h"

typedef struct sl_saved_stack sl_saved_stack;

/* It starts as zeroes, but for its limit. */
typedef struct {
    size_t bytes_max;
    atomic_size_t bytes;
    sl_saved_stack *_Atomic waiting;
} sl_stack_queue;

/* The copy follows it. */
struct sl_saved_stack {
    sl_saved_stack *next;
    uint64_t subject; /* the caller's */
    sl_name_id thread;
    sl_stack_view view;
};

/* Copies the calling thread's stack. Returns NULL if the queue has no room for it. */
sl_saved_stack *sl_stack_queue_save(sl_stack_queue *queue, const sl_mutator *own);

/* Hands a copy to the unwind thread. */
void sl_stack_queue_add(sl_stack_queue *queue, sl_saved_stack *saved);

void sl_stack_queue_discard(sl_stack_queue *queue, sl_saved_stack *saved);

/* Passes each copy that waits to `use`, unless that is NULL, and frees it. For one thread at a
 * time. */
void sl_stack_queue_drain(sl_stack_queue *queue, sl_unwinder *unwinder,
                          void (*use)(const sl_saved_stack *saved, sl_unwinder *unwinder));

#endif
