/* Says what each thread is doing in a snapshot: its label, and a root for each of its frames, which
 * refers to that frame's variables by name. For use within a snapshot, once the self-tests of
 * threads and variables have run. */
#ifndef SL_RUBY_SNAPSHOT_FRAME_ROOTS_H
#define SL_RUBY_SNAPSHOT_FRAME_ROOTS_H

#include "adapters/ruby/vm/ruby_api.h"
#include "slotlight/slotlight.h"

/* Returns "Thread NAME", and then its label in brackets if it has one. It lasts until the next
 * call. */
sl_text sl_frame_roots_thread_title(VALUE thread);

/* Adds the roots, each thread's from its oldest frame on. */
void sl_frame_roots_add(sl_recorder *recorder, sl_type_id root_type);

#endif
