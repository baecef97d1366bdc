/* Tells the C types of extensions from Ruby's own. A dump has only their names to go by. */
#ifndef SL_HEAP_GRAPH_DUMP_C_TYPES_H
#define SL_HEAP_GRAPH_DUMP_C_TYPES_H

#include "heap_graph/dump_line.h"
#include "heap_graph/graph.h"

/* The text for the references of an extension's object, as a snapshot has it. Else 0. */
uint32_t sl_dump_c_type(sl_graph *graph, const sl_dump_line *line);

#endif
