/* Slotlight.count: an exact count of a block's objects and collections, with no file. */
#ifndef SL_RUBY_API_COUNT_H
#define SL_RUBY_API_COUNT_H

#include "adapters/ruby/vm/ruby_api.h"

void sl_count_define(VALUE slotlight);

#endif
