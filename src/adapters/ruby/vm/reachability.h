/* The objects that the program can reach. The GC also keeps any that a stale word on the machine
 * stack happens to point at, and these leave them out. Not inside a hook. */
#ifndef SL_RUBY_VM_REACHABILITY_H
#define SL_RUBY_VM_REACHABILITY_H

#include <stdbool.h>

#include "base/table.h"

/* Fills a table whose entries and keys are VALUEs. Returns false if memory ran out. */
bool sl_reachability_find(sl_table *reached);

#endif
