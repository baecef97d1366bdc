/* Sees a string's or an array's buffer move to a new shared root, and says whose it was.
 *
 * Ruby has no event for that, and the owner may be changed before the next object is made, which
 * leaves no trace of the move. So when an object that could be a root is born, the watch notes the
 * buffers of the running call's receiver and operands. At the next object it knows whether that was
 * a root, and which buffer it took. It allocates no object, and works in any hook. */
#ifndef SL_RUBY_OBJECTS_BUFFER_WATCH_H
#define SL_RUBY_OBJECTS_BUFFER_WATCH_H

#include "adapters/ruby/vm/buffers.h"
#include "base/compiler.h"
#include "base/table.h"

enum {
    SL_WATCHED_OWNERS_MAX = 16,
};

/* The state between one object and the next. All zeroes is a new watch. */
typedef struct {
    VALUE previous;  /* the newest object */
    VALUE candidate; /* the newest object if it could be a root, or else 0 */
    VALUE before_candidate;
    unsigned owner_count;
    struct {
        VALUE object;
        const void *buffer;
    } owners[SL_WATCHED_OWNERS_MAX];
} sl_buffer_watch;

typedef struct {
    VALUE root;
    VALUE owner;  /* 0 if it was no operand */
    VALUE sharer; /* an object that was made before the root and is not the owner, or 0 */
} sl_root_birth;

/* The slow halves of `sl_buffer_watch_notice` and `sl_buffer_watch_finish`. */
void sl_buffer_watch_begin(sl_buffer_watch *watch, const rb_trace_arg_t *event, VALUE candidate);
bool sl_buffer_watch_describe(const sl_buffer_watch *watch, VALUE root, sl_root_birth *birth);

/* Returns whether the newest object has taken another's buffer. It answers once for each. */
static inline bool sl_buffer_watch_finish(sl_buffer_watch *watch, sl_root_birth *birth)
{
    VALUE candidate = watch->candidate;
    watch->candidate = 0;
    return candidate && sl_vm_is_root(candidate) &&
           sl_buffer_watch_describe(watch, candidate, birth);
}

/* Watches a new object, after `sl_buffer_watch_finish` for the one before. */
static inline void sl_buffer_watch_notice(sl_buffer_watch *watch, const rb_trace_arg_t *event,
                                          VALUE object)
{
    if (sl_vm_may_become_root(object))
        sl_buffer_watch_begin(watch, event, object);
    watch->previous = object;
}

/* Forgets the newest object. The watch keeps nothing alive, so this must come before every sweep.
 */
static inline void sl_buffer_watch_forget(sl_buffer_watch *watch)
{
    watch->previous = watch->candidate = 0;
}

/* ---- Moves that wait to be dealt with together ---- */

typedef struct {
    sl_vector list;     /* sl_root_birth */
    sl_table ownerless; /* the places in the list of those with no owner yet, by root */
    uint64_t ownerless_bytes;
} sl_buffer_moves;

/* Frees the moves, if there are any, and makes the list usable. */
void sl_buffer_moves_reset(sl_buffer_moves *moves);

/* Adds a move. Returns false when memory runs out. */
bool sl_buffer_moves_add(sl_buffer_moves *moves, const sl_root_birth *birth);

/* Finds the owners that were no operands, if it is offered objects from the oldest on: the first
 * that uses the whole of a root's buffer owned it. */
void sl_buffer_moves_offer(sl_buffer_moves *moves, VALUE object);

/* Replaces each address with what `visit` returns for it. */
void sl_buffer_moves_visit(sl_buffer_moves *moves, uintptr_t (*visit)(uintptr_t));

#endif
