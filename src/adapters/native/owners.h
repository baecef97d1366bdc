/* Lets an adapter say which sampled blocks its objects own, by walking its heap. The runtime's
 * blocks only gain a class by that. Any other that an object counts in its size is no longer
 * native.
 *
 * Call these from one thread at a time, without the lock. */
#ifndef SL_NATIVE_OWNERS_H
#define SL_NATIVE_OWNERS_H

#include "adapters/native/live_blocks.h"

/* Begins a walk for the runtime's blocks or for the others, or returns false if too few are new
 * for one to be worth its time. Walks take a 400th of the run at most, unless `is_last`. */
bool sl_owners_begin(bool of_runtime, bool is_last);

/* The size of the sampled block at an address, if it is of the kind that is looked for, or 0. Ask
 * only where `sl_block_may_be_sampled`. */
uint64_t sl_owners_block_size(uintptr_t address);

/* Notes that an object of this class owns the block at an address. */
void sl_owners_note(uintptr_t address, sl_text class_name);

void sl_owners_end(void);

/* Starts the time of a new recording. */
void sl_owners_reset(void);

#endif
