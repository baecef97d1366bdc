/* The stack that an unwinder found last. Most of the next one is the same, and is only checked.
 * Each belongs to one thread. */
#ifndef SL_ADAPTERS_MONO_LAST_STACK_H
#define SL_ADAPTERS_MONO_LAST_STACK_H

#include "adapters/mono/sites.h"
#include "adapters/mono/stack_view.h"
#include "base/memo.h"
#include "base/vector.h"

/* The address of a level whose code can be replaced, so that no later frame matches it. */
#define SL_NO_ADDRESS UINTPTR_MAX

/* A managed frame, or all the native ones up to the next transition. */
typedef struct {
    uintptr_t address;
    uintptr_t sp;
    uintptr_t bp;
    sl_frame_rule rule;
    sl_frame_id frame; /* or 0 */
    bool is_native;
} sl_level;

/* Two hashes of a stack's frames. Finding its id takes a look-up for each frame, one after the
 * other, and this takes none. */
typedef struct {
    uint64_t first;
    uint64_t second;
} sl_fingerprint;

typedef struct {
    sl_vector levels; /* from the root; `depth` of them are in use */
    size_t depth;
    size_t interned; /* the levels that have their id */
    sl_memo steps;
} sl_last_stack;

/* Makes an empty one. Returns false when memory runs out. */
bool sl_last_stack_open(sl_last_stack *last);

/* Empties it, and forgets the ids that a recording gave. */
void sl_last_stack_forget(sl_last_stack *last);

/* Returns whether the stack from the view's start on is the oldest `*shared` levels. If not, it
 * lowers `*shared` past those that can't be. The view must end where the last one did. */
bool sl_last_stack_is_joined(const sl_last_stack *last, const sl_stack_view *view, size_t *shared);

/* Puts `count` levels, newest first, on the oldest `kept`. Returns false when memory runs out. */
bool sl_last_stack_replace(sl_last_stack *last, size_t kept, const sl_level *levels, size_t count);

/* Return the stack's fingerprint, which costs nothing, and its id in the recording. */
sl_fingerprint sl_last_stack_fingerprint(const sl_last_stack *last);
sl_stack_id sl_last_stack_intern(sl_last_stack *last);

/* Adds a word to a fingerprint. Each half is one-to-one in its old value and in the word, so stacks
 * that differ in one frame never agree. */
static inline sl_fingerprint sl_fingerprint_add(sl_fingerprint print, uint64_t word)
{
    uint64_t first = (print.first ^ word) * SL_HASH_MULTIPLIER;
    uint64_t second = (print.second + word) * UINT64_C(0xd6e8feb86659fd93);
    return (sl_fingerprint){first ^ first >> 32, second ^ second >> 29};
}

#endif
