/* Tells the recorder which bytes of a String, Array or Hash are in large blocks of malloc's. */
#ifndef SL_RUBY_MALLOC_COVERED_BUFFERS_H
#define SL_RUBY_MALLOC_COVERED_BUFFERS_H

#include "slotlight/slotlight.h"

/* Call it once malloc is sampled with Ruby's stacks, and before any object is sized. */
void sl_covered_buffers_start(sl_recorder *recorder);

#endif
