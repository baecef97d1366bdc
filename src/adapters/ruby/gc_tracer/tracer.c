#include "adapters/ruby/gc_tracer/tracer.h"

#include "adapters/ruby/gc_tracer/film.h"
#include "adapters/ruby/gc_tracer/log.h"

void sl_tracer_offer(VALUE slotlight)
{
    VALUE tracer = rb_define_module_under(slotlight, "Tracer");
    sl_tracer_log_define(tracer);
    sl_tracer_film_define(tracer);
}
