/* Tells the recording when a buffer moves to a shared root, so that its bytes stay with the code
 * that allocated them. It watches every object, counted or not, since a counted owner's root may
 * not be. Each call is for within the session, unless it says otherwise.
 *
 * buffer_watch.h sees the moves. An owner that was no operand is the oldest tracked object that
 * points to the root. While light mode's hook is off, a move shows only as a survivor that has
 * shrunk and points to a root, and `replace` with something as big looks the same. */
#ifndef SL_RUBY_OBJECTS_SHARED_BUFFERS_H
#define SL_RUBY_OBJECTS_SHARED_BUFFERS_H

#include "adapters/ruby/objects/buffer_watch.h"
#include "slotlight/slotlight.h"

/* Forgets the last recording's objects, which may have died since. It needs no session. */
void sl_shared_buffers_attach(void);

/* Starts to follow buffers. `classify` fixes an owner's class before its buffer takes its origin.
 */
void sl_shared_buffers_start(sl_lane *lane, sl_classifier *classify);
void sl_shared_buffers_stop(void);

/* Says that the recording has begun before the program's own code. It needs no session. */
void sl_shared_buffers_note_early_start(void);

/* The watch and the slow half of `sl_shared_buffers_notice`. */
extern sl_buffer_watch sl_shared_buffers_watch;
void sl_shared_buffers_finish_root(void);

/* Watches a new object, before it is counted. It needs no session. */
static inline void sl_shared_buffers_notice(const rb_trace_arg_t *event, VALUE object)
{
    sl_buffer_watch *watch = &sl_shared_buffers_watch;
    if (watch->candidate) {
        if (SL_UNLIKELY(sl_vm_is_root(watch->candidate)))
            sl_shared_buffers_finish_root();
        watch->candidate = 0;
    }
    sl_buffer_watch_notice(watch, event, object);
}

/* Leaves the watch with no address that a sweep could free. Call it while any collection marks,
 * even one that fires no hook. It needs no session. */
void sl_shared_buffers_before_sweep(void);

/* Gives the recorder the moves so far. It must come before the recorder judges objects. */
void sl_shared_buffers_report(void);

/* Gives the recorder the moves from outside a hook, before objects are sized. Unless `is_needed`,
 * it keeps to a budget. */
void sl_shared_buffers_catch_up(bool is_needed);

/* Replaces each owner and root that is held weakly with what `visit` returns for it. */
void sl_shared_buffers_visit(sl_visitor *visit);

#endif
