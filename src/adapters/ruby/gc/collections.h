/* Follows the collector: feeds the timeline and the heap map, learns at the end of each marking
 * which tracked objects died, follows them through compaction, and keeps them safe through a
 * collection that fires no hook. */
#ifndef SL_RUBY_GC_COLLECTIONS_H
#define SL_RUBY_GC_COLLECTIONS_H

#include "adapters/ruby/core/hooks.h"

/* The steps in the lifecycle. An incremental marking may be under way at any of them. */
void sl_collections_prepare(void);
void sl_collections_attach(void);
void sl_collections_open(void);

/* The recording's functions as a subscriber to the GC. Each enters the session itself. */
void sl_collections_on_event(sl_subscriber *self, rb_event_flag_t kind, rb_trace_arg_t *event);
void sl_collections_on_mark(sl_subscriber *self, bool is_hidden);
void sl_collections_on_compact(sl_subscriber *self);

/* Runs a full collection now, even if the program has disabled the GC. With `closes`, it is the
 * recording's closing one. Call it outside any hook and outside the session. */
void sl_collections_run_full(bool closes);

#endif
