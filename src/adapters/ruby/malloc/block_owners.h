/* Walks the heap, now and then, to find the objects that own sampled blocks. */
#ifndef SL_RUBY_MALLOC_BLOCK_OWNERS_H
#define SL_RUBY_MALLOC_BLOCK_OWNERS_H

#include <stdbool.h>

/* Sets whether malloc is being sampled. The others do nothing while it is not. */
void sl_block_owners_enable(bool is_enabled);

/* Finds which of Ruby's own blocks are of strings, arrays and hashes. For the end of marking, when
 * the dead are still whole. */
void sl_block_owners_after_marking(bool is_last);

/* Finds the blocks of C libraries that an extension's object reports in its size. It finishes any
 * collection, so call it outside any hook and outside the session. */
void sl_block_owners_ask_extensions(bool is_last);

#endif
