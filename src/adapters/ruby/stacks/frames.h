/* Gives each place in Ruby code its frame in the recording. It keeps no code alive.
 * For use inside a hook, within the session. */
#ifndef SL_RUBY_STACKS_FRAMES_H
#define SL_RUBY_STACKS_FRAMES_H

#include "adapters/ruby/vm/layout.h"
#include "base/memo.h"
#include "slotlight/slotlight.h"

typedef struct {
    sl_frame_id id;
    int line;
    bool has_anonymous_owner;
    bool had_anonymous_owner; /* so the same place may have had another id */
} sl_frame;

/* Forgets all frames. Without `knows_methods`, names will lack their class. */
void sl_frames_reset(bool knows_methods);

/* Returns the frame for what a control frame runs. */
sl_frame sl_frame_of_code(const sl_vm_code *code);

/* Returns the frame for a value from rb_profile_frames. `path` overrides its file, unless it is 0.
 */
sl_frame sl_frame_of_profiled(VALUE profiled, int line, VALUE path);

/* Forgets the frames of code that died, at the end of marking. It also removes that code from a
 * cache whose keys have its pc and its method. */
void sl_frames_sweep(bool full, sl_memo *cache);

/* Replaces each piece of code that is held weakly with what `visit` returns for it. */
void sl_frames_visit(sl_visitor *visit);

#endif
