/* What a block allocates, by site and class, for the tests' assertions. It needs no session, and
 * works beside one. Call it in the main Ractor, outside any hook. */
#ifndef SL_RUBY_API_BLOCK_TALLY_H
#define SL_RUBY_API_BLOCK_TALLY_H

#include "adapters/ruby/vm/ruby_api.h"

void sl_block_tally_define(VALUE slotlight);

#endif
