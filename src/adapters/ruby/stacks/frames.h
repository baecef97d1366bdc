/* Gives each place in Ruby code its frame in the recording. It keeps no code alive.
 * For use inside a hook, within the session. */
#ifndef SL_RUBY_STACKS_FRAMES_H
#define SL_RUBY_STACKS_FRAMES_H

#include "adapters/ruby/vm/layout.h"
#include "slotlight/slotlight.h"

typedef struct {
    sl_frame_id id;
    int line;
    bool has_anonymous_owner;
    bool had_anonymous_owner; /* so the same place may have had another id */
} sl_frame;

/* Without `knows_methods`, names lack their class. */
void sl_frames_reset(bool knows_methods);

sl_frame sl_frame_of_code(const sl_vm_code *code);

/* For a value from rb_profile_frames. `path` overrides its file, unless it is 0. */
sl_frame sl_frame_of_profiled(VALUE profiled, int line, VALUE path);

/* Returns whether any code died. */
bool sl_frames_sweep(bool full);
void sl_frames_visit(sl_visitor *visit);

#endif
