/* GC::Tracer's objspace recording: its methods, and a picture at each phase of a collection. */
#ifndef SL_RUBY_GC_TRACER_FILM_H
#define SL_RUBY_GC_TRACER_FILM_H

#include "adapters/ruby/vm/ruby_api.h"

void sl_tracer_film_define(VALUE tracer);

#endif
