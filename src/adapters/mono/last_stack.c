#include "adapters/mono/last_stack.h"

typedef struct {
    uintptr_t address;
    uintptr_t sp;
    uintptr_t bp; /* or 0 where the way to the root does not depend on it */
    /* Where this frame keeps such a bp of its callers. With none it is the return address once
     * more, which spares a branch. */
    uintptr_t kept_at;
    uintptr_t kept_word;
    sl_fingerprint fingerprint; /* from the root up to and with this level, as `stack` is */
    sl_stack_id stack;
    sl_frame_id frame;
    size_t native_depth; /* that of the nearest native level, which may be this one */
} known_level;

/* It lies under the root. */
static const known_level below_root = {.fingerprint = {SL_HASH_MULTIPLIER, SL_HASH_MULTIPLIER}};

static const known_level *level_at(const sl_last_stack *last, size_t depth)
{
    return depth ? (const known_level *)last->levels.items + depth - 1 : &below_root;
}

bool sl_last_stack_open(sl_last_stack *last)
{
    *last = (sl_last_stack){.levels = SL_VECTOR_OF(known_level)};
    return sl_memo_open(&last->steps);
}

void sl_last_stack_forget(sl_last_stack *last)
{
    last->depth = last->interned = 0;
    sl_memo_clear(&last->steps);
}

/* ---- Checking ---- */

static inline bool starts_at(const sl_stack_view *view, const known_level *level)
{
    return view->ip == level->address && view->sp == level->sp && view->sp >= view->low &&
           (level->bp ? level->bp : view->bp) == view->bp;
}

/* The address was read from a view with this end, and is not below this one's start. */
static inline uintptr_t word_at(const sl_stack_view *view, uintptr_t address)
{
    uintptr_t word = 0;
    memcpy(&word, view->bytes + (address - view->low), sizeof word);
    return word;
}

/* The same code at the same sp and bp has its caller's at the same places, so no read waits for
 * another. */
static inline bool has_same_caller(const sl_stack_view *view, const known_level *level)
{
    const known_level *caller = level - 1;
    uintptr_t address = word_at(view, caller->sp - sizeof address) - 1;
    return !((address ^ caller->address) | (word_at(view, level->kept_at) ^ level->kept_word));
}

/* Returns the depth of the newest level that is not as it was, or 0. */
static size_t retrace(const known_level *levels, size_t depth, sl_stack_view view)
{
    for (; depth > 0 && starts_at(&view, &levels[depth - 1]); depth--) {
        for (size_t native_depth = levels[depth - 1].native_depth; depth > native_depth; depth--) {
            if (!has_same_caller(&view, &levels[depth - 1]))
                return depth - 1;
        }
        view.sp = levels[depth - 1].sp;
        if (sl_stack_view_cross(&view) != (depth > 1))
            break;
    }
    return depth;
}

bool sl_last_stack_is_joined(const sl_last_stack *last, const sl_stack_view *view, size_t *shared)
{
    const known_level *levels = last->levels.items;
    size_t depth = *shared;
    while (depth > 0 && levels[depth - 1].sp < view->sp)
        depth--;
    *shared = depth;
    if (depth == 0 || levels[depth - 1].address != view->ip ||
        levels[depth - 1].native_depth == depth)
        return false;
    size_t changed = retrace(levels, depth, *view);
    if (changed)
        *shared = changed - 1;
    return !changed;
}

/* ---- Replacing ---- */

static inline void learn(known_level *known, const sl_level *level, const known_level *caller,
                         size_t depth)
{
    sl_frame_rule rule = level->rule;
    bool keeps_bp = rule.has_saved_bp & (caller->bp != 0);
    bool hands_bp_on = !rule.has_saved_bp & !level->is_native & (caller->bp != 0);
    uintptr_t saved_at = (rule.uses_bp ? level->bp : level->sp) + rule.bp_offset;
    sl_fingerprint longer = sl_fingerprint_add(caller->fingerprint, level->frame);
    known->address = level->address;
    known->sp = level->sp;
    known->bp = (rule.uses_bp | hands_bp_on) ? level->bp : 0;
    known->kept_at = keeps_bp ? saved_at : caller->sp - sizeof caller->address;
    known->kept_word = keeps_bp ? caller->bp : caller->address + 1;
    known->fingerprint = level->frame ? longer : caller->fingerprint;
    known->frame = level->frame;
    known->native_depth = level->is_native ? depth : caller->native_depth;
}

bool sl_last_stack_replace(sl_last_stack *last, size_t kept, const sl_level *levels, size_t count)
{
    size_t depth = kept + count;
    if (SL_UNLIKELY(depth > last->levels.count) && !sl_vector_extend(&last->levels, depth))
        return false;
    const known_level *caller = level_at(last, kept);
    known_level *known = last->levels.items;
    for (size_t i = kept; i < depth; caller = &known[i++])
        learn(&known[i], &levels[depth - 1 - i], caller, i + 1);
    last->depth = depth;
    if (last->interned > kept)
        last->interned = kept;
    return true;
}

/* ---- Naming ---- */

sl_fingerprint sl_last_stack_fingerprint(const sl_last_stack *last)
{
    return level_at(last, last->depth)->fingerprint;
}

static sl_stack_id push_frame(sl_memo *steps, sl_stack_id callers, sl_frame_id frame)
{
    sl_memo_key key = {frame, 0, callers};
    sl_stack_id stack = sl_memo_get(steps, key);
    if (!stack) {
        stack = sl_stack_push(sl_mono.recorder, callers, frame);
        sl_memo_put(steps, key, stack);
    }
    return stack;
}

sl_stack_id sl_last_stack_intern(sl_last_stack *last)
{
    sl_stack_id stack = level_at(last, last->interned)->stack;
    for (; last->interned < last->depth; last->interned++) {
        known_level *level = (known_level *)last->levels.items + last->interned;
        if (level->frame)
            stack = push_frame(&last->steps, stack, level->frame);
        level->stack = stack;
    }
    return stack;
}
