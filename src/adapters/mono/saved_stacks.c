#include "adapters/mono/saved_stacks.h"

#include <stdlib.h>

enum {
    /* So that the limit also bounds the number of copies. */
    LEAST_BYTES = 4096,
};

static size_t cost_of(const sl_stack_view *view)
{
    return sl_greater_of(view->high - view->low, LEAST_BYTES);
}

sl_saved_stack *sl_stack_queue_save(sl_stack_queue *queue, const sl_mutator *own)
{
    sl_stack_view view = sl_mutator_view(own);
    size_t size = sl_stack_view_trim(&view);
    sl_saved_stack *saved = queue->bytes < queue->bytes_max ? malloc(sizeof *saved + size) : NULL;
    if (!saved)
        return NULL;
    queue->bytes += cost_of(&view);
    *saved = (sl_saved_stack){.thread = own->name, .view = view};
    sl_stack_view_copy(&saved->view, saved + 1);
    return saved;
}

void sl_stack_queue_add(sl_stack_queue *queue, sl_saved_stack *saved)
{
    saved->next = queue->waiting;
    while (!atomic_compare_exchange_weak(&queue->waiting, &saved->next, saved))
        continue;
}

void sl_stack_queue_discard(sl_stack_queue *queue, sl_saved_stack *saved)
{
    if (saved)
        queue->bytes -= cost_of(&saved->view);
    free(saved);
}

void sl_stack_queue_drain(sl_stack_queue *queue, sl_unwinder *unwinder,
                          void (*use)(const sl_saved_stack *saved, sl_unwinder *unwinder))
{
    sl_saved_stack *next = NULL;
    for (sl_saved_stack *saved = atomic_exchange(&queue->waiting, NULL); saved; saved = next) {
        next = saved->next;
        if (use)
            use(saved, unwinder);
        sl_stack_queue_discard(queue, saved);
    }
}
