/* A thread's machine stack, live or copied, and where in it an unwinding starts. A copy can be
 * taken where Mono must not be called, and unwound later. All here is safe in a signal handler. */
#ifndef SL_ADAPTERS_MONO_STACK_VIEW_H
#define SL_ADAPTERS_MONO_STACK_VIEW_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    uintptr_t ip; /* 0 to start at the newest transition */
    uintptr_t sp;
    uintptr_t bp;
    uintptr_t transition;

    uintptr_t low;
    uintptr_t high;
    const uint8_t *bytes; /* those from `low` up to `high` */
} sl_stack_view;

/* Reads one word. Returns false outside the view, so that a wrong guess can read nothing else. */
static inline bool sl_stack_view_read(const sl_stack_view *view, uintptr_t address, uintptr_t *word)
{
    if (address < view->low || address > view->high - sizeof *word)
        return false;
    memcpy(word, view->bytes + (address - view->low), sizeof *word);
    return true;
}

/* Moves the start to the newest transition into native code that is not below it. Returns false if
 * there is none. The ip is then inside the call. */
bool sl_stack_view_cross(sl_stack_view *view);

/* Drops what lies below the start. Returns the size of the rest. */
size_t sl_stack_view_trim(sl_stack_view *view);

/* Moves the view's bytes to `room`, which must hold them. */
void sl_stack_view_copy(sl_stack_view *view, void *room);

#endif
