/* Takes a snapshot of Ruby's heap. Call these in the main Ractor, outside any hook. */
#ifndef SL_RUBY_SNAPSHOT_SNAPSHOTS_H
#define SL_RUBY_SNAPSHOT_SNAPSHOTS_H

#include <stdbool.h>

#include "adapters/ruby/vm/ruby_api.h"
#include "slotlight/slotlight.h"

/* Makes the calls into Ruby that a snapshot needs, which can raise or switch threads. Returns what
 * `sl_snapshots_take` needs, or nil after saying on stderr why there can be no snapshot. A full GC
 * should follow. */
VALUE sl_snapshots_prepare(void);

/* Writes the snapshot. It neither raises nor switches threads. Returns false if the recorder could
 * not take it all. */
bool sl_snapshots_take(sl_recorder *recorder, VALUE prepared, bool with_strings);

/* Writes a snapshot as `sl_snapshots_take` does, which also names each thread's label, frames and
 * local variables. The self-test of threads must have passed. */
bool sl_snapshots_take_with_frames(sl_recorder *recorder, VALUE prepared, bool with_strings);

#endif
