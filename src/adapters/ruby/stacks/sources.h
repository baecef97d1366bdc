/* Tells from a source file's path whose code it is: the user's, a gem's, the standard library's or
 * the VM's. Paths decide, because asking RubyGems would run code inside a hook. */
#ifndef SL_RUBY_STACKS_SOURCES_H
#define SL_RUBY_STACKS_SOURCES_H

#include "slotlight/slotlight.h"

/* Learns the standard library's directories. Call it outside any hook. */
void sl_sources_prepare(void);

/* The result points into `path`. */
sl_file_info sl_source_classify(sl_text path);

#endif
