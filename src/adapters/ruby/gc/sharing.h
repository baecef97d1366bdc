/* In a forked child, tells the recorder which objects lie on the pages that it watches for copying,
 * and which of those die. Within the session, but for `sl_ruby_sharing_look`. */
#ifndef SL_RUBY_GC_SHARING_H
#define SL_RUBY_GC_SHARING_H

#include "adapters/ruby/core/session.h"

/* The steps in the lifecycle. A child inherits before it closes its parent's recorder, and opens
 * after all other features. */
void sl_ruby_sharing_prepare(void);
void sl_ruby_sharing_inherit(void);
void sl_ruby_sharing_open(void);
void sl_ruby_sharing_close(void);

/* Call it at the start of each collection, in any process, to see `Process.warmup`. */
void sl_ruby_sharing_at_start(void);

/* Call it at the end of each marking, before dead classes are forgotten. */
void sl_ruby_sharing_after_marking(bool is_full, bool is_closing);

/* Identifies the objects of a child that has run for a while with no collection. From a job. */
void sl_ruby_sharing_poll(void);

/* Call it before and after a collection of Slotlight's own, and after a compaction. It enters the
 * session itself. */
void sl_ruby_sharing_look(sl_sharing_moment moment);

#endif
