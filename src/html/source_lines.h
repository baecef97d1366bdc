/* The source lines around the page's sites, as the files have them now. */
#ifndef SL_HTML_SOURCE_LINES_H
#define SL_HTML_SOURCE_LINES_H

#include "analysis/stack_table.h"
#include "html/packing.h"

typedef struct {
    sl_grid lines;
    size_t changed_files; /* since `start_unix_ns` */
    size_t omitted_files; /* for lack of room */
} sl_source_lines;

/* Takes files until their lines come to `budget` bytes, and the user's own first. The caller frees
 * the grid. */
sl_source_lines sl_source_lines_read(const sl_stack_table *stacks, uint64_t start_unix_ns,
                                     size_t budget);

#endif
