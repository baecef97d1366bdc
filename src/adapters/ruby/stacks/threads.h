/* Gives each Ruby thread its name in the recording. It keeps no thread alive.
 * For use inside a hook, within the session. */
#ifndef SL_RUBY_STACKS_THREADS_H
#define SL_RUBY_STACKS_THREADS_H

#include "adapters/ruby/vm/names.h"

/* Finds where threads keep their names, when the extension loads. */
void sl_threads_prepare(void);

/* Returns the name that the program gave a thread, or empty text. It needs no session. */
sl_text sl_threads_given_name(VALUE thread);

/* Returns "Thread main", "Thread NAME", or with no name "Thread". It needs no session. */
sl_text sl_threads_title(sl_text_room *room, VALUE thread);

void sl_threads_start(void);
void sl_threads_stop(void);

typedef struct {
    VALUE object;
    sl_name_id name;
} sl_named_thread;

/* Returns the running thread. `fiber` is the running fiber's context, which saves asking Ruby, or
 * NULL. */
sl_named_thread sl_threads_current(const void *fiber);

/* Returns the thread of this fiber if it was the last to be asked for, and otherwise NULL. */
const sl_named_thread *sl_threads_look_up(const void *fiber);

/* Returns a thread's name in the recording, which it creates at first sight. */
sl_name_id sl_threads_name(VALUE thread);

/* Keeps a thread's creation time until it first runs. It does nothing for a thread with a name. */
void sl_threads_note_creation(VALUE thread, uint64_t time_ns);

/* Returns a thread's noted creation time and forgets it, or returns 0. */
uint64_t sl_threads_take_creation_time(sl_name_id name);

/* Pick up names that the program has given since, as each collection does. */
void sl_threads_refresh_current(void);
void sl_threads_refresh_all(void);

/* Forgets the threads that died, at the end of marking. Returns whether any did. */
bool sl_threads_sweep(void);

/* Replaces each thread that is held weakly with what `visit` returns for it. */
void sl_threads_visit(sl_visitor *visit);

#endif
