/* Follows the collector: feeds the timeline and the heap map, learns at the end of each marking
 * which tracked objects died, follows them through compaction, and keeps them safe through a
 * collection that fires no hook. */
#ifndef SL_RUBY_GC_COLLECTIONS_H
#define SL_RUBY_GC_COLLECTIONS_H

#include <stdbool.h>
#include <stdint.h>

#include "adapters/ruby/vm/ruby_api.h"

#define SL_COLLECTION_EVENTS                                                                       \
    (RUBY_INTERNAL_EVENT_GC_ENTER | RUBY_INTERNAL_EVENT_GC_START |                                 \
     RUBY_INTERNAL_EVENT_GC_END_MARK | RUBY_INTERNAL_EVENT_GC_END_SWEEP |                          \
     RUBY_INTERNAL_EVENT_GC_EXIT)

/* Call it outside any hook. */
void sl_collections_prepare(void);

/* Call it before adding the hook. An incremental marking may be under way. */
void sl_collections_join(void);

void sl_collections_start(void);
void sl_collections_hook(VALUE unused, rb_trace_arg_t *event);

/* Runs a full collection now, even if the program has disabled the GC. It may be the closing one.
 */
void sl_collections_run_full(bool closes);

#endif
