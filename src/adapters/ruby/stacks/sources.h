/* Tells from a source file's path whose code it is: the user's, a gem's, the standard library's or
 * the VM's. Paths decide, because asking RubyGems would run code inside a hook. */
#ifndef SL_RUBY_STACKS_SOURCES_H
#define SL_RUBY_STACKS_SOURCES_H

#include "adapters/ruby/vm/names.h"

/* Learns the standard library's directories. Call it outside any hook. */
void sl_sources_prepare(void);

/* Says whose code a file is. The result points into `path`. */
sl_file_info sl_source_classify(sl_text path);

typedef struct {
    sl_text file;
    int line;
} sl_source_line;

/* Returns the nearest line of an event's stack that is not built into Ruby. It works in any hook,
 * with no session. */
sl_source_line sl_source_of_event(rb_trace_arg_t *event);

#endif
