/* Turns Ruby's events into probes, with the names that a recording would give. It needs no session.
 */
#ifndef SL_RUBY_PROBES_EVENTS_H
#define SL_RUBY_PROBES_EVENTS_H

#include "adapters/ruby/core/hooks.h"
#include "slotlight/slotlight.h"

/* Interns the symbols that firing needs. Call it outside any hook. */
void sl_probe_events_prepare(void);

/* Notes the collection that may be under way. Call it before subscribing. */
void sl_probe_events_join(void);

/* Fires the probe for a new object, a thread, or a phase or step of the GC. */
void sl_probe_events_fire(sl_subscriber *self, rb_event_flag_t event, rb_trace_arg_t *details);

#endif
