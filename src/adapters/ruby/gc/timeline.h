/* Puts each collection into the recording's timeline: its reason and trigger, its phases with
 * GC.stat, and its pauses. For use inside the GC's hooks, within the session. */
#ifndef SL_RUBY_GC_TIMELINE_H
#define SL_RUBY_GC_TIMELINE_H

#include "adapters/ruby/vm/ruby_api.h"
#include "slotlight/slotlight.h"

/* Interns the symbols that the timeline needs. Call it outside any hook. */
void sl_ruby_timeline_prepare(void);

/* Names the statistics and the reasons in a new recording. */
void sl_ruby_timeline_open(void);

/* Records a collection's start, with its reason and the stack that triggered it. */
void sl_ruby_timeline_begin(rb_trace_arg_t *event, bool is_closing);

/* Records a phase of the running collection, with GC.stat. */
void sl_ruby_timeline_reach(sl_phase phase, bool is_full);

#endif
