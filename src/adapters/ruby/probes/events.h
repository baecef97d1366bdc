/* Turns Ruby's events into probes, with the names that a recording would give. It needs no session.
 */
#ifndef SL_RUBY_PROBES_EVENTS_H
#define SL_RUBY_PROBES_EVENTS_H

#include "adapters/ruby/vm/ruby_api.h"
#include "slotlight/slotlight.h"

/* Outside any hook: once, and then before hooks are added. */
void sl_probe_events_prepare(void);
void sl_probe_events_join(void);

/* For a new object, or a phase or step of the GC. */
void sl_probe_events_fire(rb_event_flag_t event, rb_trace_arg_t *details);

void sl_probe_events_thread_hook(VALUE unused, rb_trace_arg_t *event);

#endif
