/* Reads a file of ObjectSpace.dump_all, from Ruby 2.7 on. All input is untrusted. */
#ifndef SL_HEAP_GRAPH_DUMP_H
#define SL_HEAP_GRAPH_DUMP_H

#include "heap_graph/graph.h"
#include "heap_graph/input.h"

/* Fills a new graph. Fails if the input is no dump. */
bool sl_dump_read(sl_graph *graph, sl_input *input);

#endif
