/* Looks up a FILE:LINE that was typed among the lines at which a heap's objects were allocated. */
#ifndef SL_HEAP_GRAPH_SITE_NAMES_H
#define SL_HEAP_GRAPH_SITE_NAMES_H

#include "heap_graph/graph.h"

/* Whether the text has the form FILE:LINE. */
bool sl_site_is_line(const char *typed);

/* Returns the whole name of `typed`, which the caller frees. Fails if no line has that name, or two
 * do. */
char *sl_site_find(const sl_graph *graph, const char *typed);

#endif
