/* Interns strings, files, frames and the stack trie, and writes each once before its first use.
 * Calls need the recorder's lock. */
#ifndef SL_RECORDER_STACK_STORAGE_H
#define SL_RECORDER_STACK_STORAGE_H

#include "recorder/state.h"

sl_stack_storage sl_stack_storage_new(void);
void sl_stack_storage_free(sl_stack_storage *storage);

/* Returns the one stack that stands for all those past the cap, and warns of the cap. */
sl_stack_id sl_stack_storage_overflow(sl_recorder *recorder);

/* Returns the overflow stack with the label that another has, if there is room for that. */
sl_stack_id sl_stack_storage_overflow_like(sl_recorder *recorder, sl_stack_id stack);

/* Writes all strings, files, frames and stacks again, for a new piece. */
void sl_stack_storage_repeat(sl_recorder *recorder);

/* Another recorder's code, and the ids that its stacks and frames have been given in this one. */
typedef struct {
    sl_stack_storage source;
    sl_table stacks;
    sl_table frames;
    sl_vector unknown; /* during an import: the calls that have no id here yet */
} sl_stack_import;

/* Takes the storage over. */
sl_stack_import sl_stack_import_new(sl_stack_storage source);
void sl_stack_import_free(sl_stack_import *import);

/* Interns one of the source's stacks, without its label. */
sl_stack_id sl_stack_storage_import(sl_recorder *recorder, sl_stack_import *import,
                                    sl_stack_id stack);

#endif
