/* Reads a file of ObjectSpace.dump_all, from Ruby 2.7 on. All input is untrusted. */
#ifndef SL_GRAPH_DUMP_H
#define SL_GRAPH_DUMP_H

#include "graph/graph.h"
#include "graph/input.h"

/* Fills a new graph. Returns NULL, or why it is no dump, which the caller frees. */
char *sl_dump_read(sl_graph *graph, sl_input *input);

#endif
