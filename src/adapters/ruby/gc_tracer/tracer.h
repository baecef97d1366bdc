/* The C half of GC::Tracer, the API of the gc_tracer gem. sig/gc_tracer.rbs documents it. */
#ifndef SL_RUBY_GC_TRACER_TRACER_H
#define SL_RUBY_GC_TRACER_TRACER_H

#include "adapters/ruby/vm/ruby_api.h"

/* Defines Slotlight::Tracer. GC::Tracer itself is left to lib/gc_tracer.rb, since the program may
 * have the real gem. */
void sl_tracer_offer(VALUE slotlight);

#endif
