/* Names a dump's objects as a snapshot would. An object's line may come before its class's, so
 * types are completed at the end. */
#ifndef SL_HEAP_GRAPH_DUMP_TYPES_H
#define SL_HEAP_GRAPH_DUMP_TYPES_H

#include "heap_graph/dump_classes.h"

typedef struct {
    sl_builder *builder;
    sl_table types;
    sl_dump_classes classes;
} sl_dump_types;

sl_dump_types sl_dump_types_new(sl_builder *builder);

/* Gives the node its type, and a class or a root its title. */
void sl_dump_types_describe(sl_dump_types *types, const sl_dump_line *line, sl_node *node);

/* Completes the linked graph's types. Returns whether some object's class is not in the dump. */
bool sl_dump_types_finish(sl_dump_types *types);

void sl_dump_types_free(sl_dump_types *types);

#endif
