#include "adapters/mono/stack_view.h"

#include "adapters/mono/layout.h"

#define READ_FIELD(view, field, word)                                                              \
    sl_stack_view_read(view, (view)->transition + offsetof(sl_transition, field), word)

static bool read_register(const sl_stack_view *view, uintptr_t registers, size_t number,
                          uintptr_t *word)
{
    return sl_stack_view_read(view, registers + number * sizeof *word, word);
}

static bool enter(sl_stack_view *view, uintptr_t flags)
{
    uintptr_t registers = 0;
    if (flags & SL_TRANSITION_IN_TRAMPOLINE) {
        return READ_FIELD(view, registers, &registers) &&
               read_register(view, registers, SL_REGISTER_IP, &view->ip) &&
               read_register(view, registers, SL_REGISTER_BP, &view->bp) &&
               read_register(view, registers, SL_REGISTER_SP, &view->sp);
    }
    return READ_FIELD(view, bp, &view->bp) && READ_FIELD(view, sp, &view->sp) &&
           sl_stack_view_read(view, view->sp - sizeof view->ip, &view->ip);
}

/* The oldest transition is on the heap, and so ends the chain. */
bool sl_stack_view_cross(sl_stack_view *view)
{
    for (uintptr_t older = 0; READ_FIELD(view, older, &older);) {
        uintptr_t next = older & ~(uintptr_t)SL_TRANSITION_FLAGS;
        bool is_wanted = view->transition > view->sp && !(older & SL_TRANSITION_IS_SPECIAL);
        bool has_entered = is_wanted && enter(view, older);
        view->transition = next > view->transition ? next : 0;
        if (is_wanted) {
            view->ip--;
            return has_entered;
        }
    }
    return false;
}

/* A transition can lie below the frame that it leads to, and a return address just below its sp. */
size_t sl_stack_view_trim(sl_stack_view *view)
{
    uintptr_t low = view->sp;
    sl_stack_view crossed = *view;
    if (!view->ip) {
        low = view->high;
        if (sl_stack_view_cross(&crossed))
            low = crossed.sp - sizeof low < view->transition ? crossed.sp - sizeof low
                                                             : view->transition;
    }
    low = low < view->low ? view->low : low > view->high ? view->high : low;
    view->bytes += low - view->low;
    view->low = low;
    return view->high - low;
}

void sl_stack_view_copy(sl_stack_view *view, void *room)
{
    view->bytes = memcpy(room, view->bytes, view->high - view->low);
}
