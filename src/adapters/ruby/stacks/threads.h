/* Gives each Ruby thread its name in the recording. It keeps no thread alive.
 * For use inside a hook, within the session. */
#ifndef SL_RUBY_STACKS_THREADS_H
#define SL_RUBY_STACKS_THREADS_H

#include "adapters/ruby/vm/names.h"

/* Call it outside any hook. */
void sl_threads_prepare(void);

/* Empty if it has none. This one needs no session. */
sl_text sl_threads_given_name(VALUE thread);

/* "Thread main", "Thread NAME", or with no name "Thread". Nor does this need a session. */
sl_text sl_threads_title(sl_text_room *room, VALUE thread);

void sl_threads_start(void);
void sl_threads_stop(void);

typedef struct {
    VALUE object;
    sl_name_id name;
} sl_named_thread;

/* `fiber` is the running fiber's context, which saves asking Ruby, or NULL. */
sl_named_thread sl_threads_current(const void *fiber);
sl_name_id sl_threads_name(VALUE thread);

/* Keeps a thread's creation time until it first runs. It does nothing for a thread with a name. */
void sl_threads_note_creation(VALUE thread, uint64_t time_ns);

/* Returns that time and forgets it, or returns 0. */
uint64_t sl_threads_take_creation_time(sl_name_id name);

/* These pick up new names, as each collection does. */
void sl_threads_refresh_current(void);
void sl_threads_refresh_all(void);

/* Returns whether any thread died. */
bool sl_threads_sweep(void);
void sl_threads_visit(sl_visitor *visit);

#endif
