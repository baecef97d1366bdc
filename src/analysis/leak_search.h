/* Finds all of a process's leaks: those of objects and those of blocks, each counted once.
 *
 * A leak can seem to have stopped by one measure of work, so where the measures differ both are
 * tried. */
#ifndef SL_ANALYSIS_LEAK_SEARCH_H
#define SL_ANALYSIS_LEAK_SEARCH_H

#include "analysis/leaks.h"

/* `stack_ids` maps the recording's stacks to those of the table. `loaded_ns` is when a parent
 * forked its first worker, or else 0. */
sl_leaks sl_search_for_leaks(const sl_recording *recording, const sl_stack_table *stacks,
                             const uint32_t *stack_ids, uint64_t loaded_ns);

#endif
