/* Puts each collection into the recording's timeline: its reason and trigger, its phases with
 * GC.stat, and its pauses. For use inside the GC's hooks, within the session. */
#ifndef SL_RUBY_GC_TIMELINE_H
#define SL_RUBY_GC_TIMELINE_H

#include "adapters/ruby/vm/ruby_api.h"
#include "slotlight/slotlight.h"

/* Call it outside any hook. */
void sl_cycles_prepare(void);

void sl_cycles_reset(void);

void sl_cycles_begin(rb_trace_arg_t *event, bool is_closing);
void sl_cycles_reach(sl_phase phase, bool is_full);

#endif
