/* GC::Tracer's log: its methods, and a row at each event. */
#ifndef SL_RUBY_GC_TRACER_LOG_H
#define SL_RUBY_GC_TRACER_LOG_H

#include "adapters/ruby/vm/ruby_api.h"

void sl_tracer_log_define(VALUE tracer);

#endif
