/* Bounds the file names of evaluated code, since a program can make up a new one for each `eval`.
 * The first ones are kept. Later ones get `*` for each word with a digit, and if that leaves too
 * many as well, one name for all. For use inside a hook, within the session. */
#ifndef SL_RUBY_STACKS_EVALUATED_PATHS_H
#define SL_RUBY_STACKS_EVALUATED_PATHS_H

#include "slotlight/slotlight.h"

/* Forgets the names that were kept. */
void sl_evaluated_paths_reset(void);

/* Returns the name to record for this one. It is valid until the next call. */
sl_text sl_evaluated_path(sl_text path);

#endif
