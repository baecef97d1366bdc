/* Interns strings, files, frames and the stack trie, and writes each once before its first use.
 * Calls need the recorder's lock. */
#ifndef SL_RECORDER_STACK_STORAGE_H
#define SL_RECORDER_STACK_STORAGE_H

#include "recorder/state.h"

sl_stack_storage sl_stack_storage_new(void);
void sl_stack_storage_free(sl_stack_storage *storage);

/* Returns the one stack that stands for all those past the cap, and warns of the cap. */
sl_stack_id sl_stack_storage_overflow(sl_recorder *recorder);

/* Writes all strings, files, frames and stacks again, for a new piece. */
void sl_stack_storage_repeat(sl_recorder *recorder);

#endif
