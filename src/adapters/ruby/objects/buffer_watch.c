#include "adapters/ruby/objects/buffer_watch.h"

enum {
    /* On 3.1 every new string is a candidate, so it looks at no more than `hash[key] = value`. */
    OPERANDS = RUBY_API_VERSION_CODE < 30200 ? 3 : 8,
    C_FRAMES_MAX = 4,
    ENVIRONMENT_WORDS = 3,
    STACK_CHECKS = 64,
};

_Static_assert(1 + C_FRAMES_MAX + 1 + OPERANDS <= SL_WATCHED_OWNERS_MAX, "all must fit");

typedef struct {
    VALUE root;
    size_t place;
} ownerless_move;

static int stack_checks_left = STACK_CHECKS; /* negative once one has failed */

static inline void note_if_owner(sl_buffer_watch *watch, VALUE object, unsigned storage)
{
    if (SL_UNLIKELY(!RB_SPECIAL_CONST_P(object) && sl_vm_storage_of(object) == storage)) {
        watch->owners[watch->owner_count].object = object;
        watch->owners[watch->owner_count++].buffer = sl_vm_buffer_of(object);
    }
}

SL_SLOW_PATH static bool check_stack(const rb_trace_arg_t *event)
{
    if (stack_checks_left > 0)
        stack_checks_left = sl_vm_event_is_plausible(event) ? stack_checks_left - 1 : -1;
    return stack_checks_left >= 0;
}

/* Any allocation can start a GC, which marks each frame's receiver and each word below the stack's
 * top with no check. So all of those are values here, in compiled code too. */
static inline void note_operands(sl_buffer_watch *watch, const sl_vm_context *context,
                                 unsigned storage)
{
    const sl_vm_control_frame *frame = context->top;
    const sl_vm_control_frame *dummy = sl_vm_stack_of(context).dummy;
    if (!frame || frame >= dummy)
        return;
    /* A C method's arguments lie under its environment. Its callees' arguments are not here. */
    const VALUE *end = frame->sp;
    for (int depth = 0; !frame->pc && depth < C_FRAMES_MAX && frame < dummy; depth++, frame++) {
        note_if_owner(watch, frame->self, storage);
        end = frame->sp - ENVIRONMENT_WORDS;
    }
    note_if_owner(watch, frame->self, storage);
    if (end - context->stack < OPERANDS || end > context->top->sp)
        return;
#pragma GCC unroll 8
    for (int i = 1; i <= OPERANDS; i++)
        note_if_owner(watch, end[-i], storage);
}

void sl_buffer_watch_begin(sl_buffer_watch *watch, const rb_trace_arg_t *event, VALUE candidate)
{
    unsigned storage =
        RB_BUILTIN_TYPE(candidate) == T_STRING ? SL_VM_HEAP_STRING : SL_VM_HEAP_ARRAY;
    watch->candidate = candidate;
    watch->before_candidate = watch->previous;
    watch->owner_count = 0;
    note_if_owner(watch, watch->previous, storage);
    if (stack_checks_left == 0 || check_stack(event))
        note_operands(watch, sl_vm_context_of(event), storage);
}

bool sl_buffer_watch_describe(const sl_buffer_watch *watch, VALUE root, sl_root_birth *birth)
{
    if (!sl_vm_knows_buffers || sl_vm_root_bytes(root) == 0)
        return false;
    *birth = (sl_root_birth){.root = root, .sharer = watch->before_candidate};
    for (unsigned i = 0; i < watch->owner_count; i++) {
        if (watch->owners[i].buffer == sl_vm_buffer_of(root))
            birth->owner = watch->owners[i].object;
        if (watch->owners[i].buffer && watch->owners[i].object == birth->sharer)
            birth->sharer = 0;
    }
    return birth->owner || sl_vm_root_bytes(root) > SL_VM_EMBEDDED_MAX;
}

void sl_buffer_moves_reset(sl_buffer_moves *moves)
{
    sl_vector_free(&moves->list);
    sl_table_free(&moves->ownerless);
    *moves = (sl_buffer_moves){SL_VECTOR_OF(sl_root_birth), SL_TABLE_OF(ownerless_move, VALUE), 0};
}

bool sl_buffer_moves_add(sl_buffer_moves *moves, const sl_root_birth *birth)
{
    if (!sl_vector_push(&moves->list, birth))
        return false;
    if (birth->owner)
        return true;
    uint32_t id = sl_table_intern(&moves->ownerless, &birth->root);
    if (id)
        ((ownerless_move *)sl_table_entry(&moves->ownerless, id))->place = moves->list.count - 1;
    moves->ownerless_bytes += sl_vm_root_bytes(birth->root);
    return id != 0;
}

/* An array's root is as long as its capacity, and `shift` moves the start of its owner. */
static bool could_have_owned(VALUE object, VALUE root)
{
    return RB_BUILTIN_TYPE(object) == T_ARRAY || RSTRING_LEN(object) == RSTRING_LEN(root);
}

void sl_buffer_moves_offer(sl_buffer_moves *moves, VALUE object)
{
    VALUE root = sl_vm_is_root(object) ? object : sl_vm_root_of(object);
    uint32_t id = root ? sl_table_find(&moves->ownerless, &root) : 0;
    if (!id)
        return;
    sl_root_birth *birth = sl_vector_at(
        &moves->list, ((ownerless_move *)sl_table_entry(&moves->ownerless, id))->place);
    if (object == birth->sharer || !could_have_owned(object, root))
        return;
    /* What comes after the root itself is too young. */
    birth->owner = object == root ? 0 : object;
    sl_table_remove(&moves->ownerless, id);
}

void sl_buffer_moves_visit(sl_buffer_moves *moves, uintptr_t (*visit)(uintptr_t))
{
    sl_root_birth *births = moves->list.items;
    for (size_t i = 0; i < moves->list.count; i++) {
        births[i].root = visit(births[i].root);
        births[i].owner = births[i].owner ? visit(births[i].owner) : 0;
        births[i].sharer = births[i].sharer ? visit(births[i].sharer) : 0;
    }
    for (uint32_t id = 1; id <= sl_table_last_id(&moves->ownerless); id++) {
        ownerless_move *move = sl_table_entry(&moves->ownerless, id);
        move->root = move->root ? births[move->place].root : 0;
    }
    if (moves->ownerless.count > 0)
        sl_table_reindex(&moves->ownerless);
}
