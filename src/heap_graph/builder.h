/* Builds a graph from objects that refer to each other by address, in any order. */
#ifndef SL_HEAP_GRAPH_BUILDER_H
#define SL_HEAP_GRAPH_BUILDER_H

#include "heap_graph/graph.h"

typedef struct {
    sl_graph *graph;
    sl_vector addresses; /* uint64_t, by node */
    sl_vector targets;   /* uint64_t, by edge */

    /* Set by `sl_builder_link`. */
    sl_node_id *buckets;
    sl_node_id *chained;
    unsigned bucket_bits;
    size_t repeated;  /* objects at an earlier one's address, which are left out */
    sl_table missing; /* uint64_t: the addresses that are referred to, and have no object */
} sl_builder;

/* Begins to build a graph, which must be new. It gets node 0, and type 0 for nodes that are
 * nothing. */
sl_builder sl_builder_new(sl_graph *graph);
void sl_builder_free(sl_builder *builder);

uint32_t sl_builder_add_type(sl_builder *builder, uint32_t name, unsigned flags);

/* Adds an object, or with the address 0 a root. The pointer is valid until the next node is added.
 */
sl_node *sl_builder_add_node(sl_builder *builder, uint64_t address);

/* Adds a reference from the last node that was added. */
void sl_builder_add_edge(sl_builder *builder, uint64_t target, uint32_t variable);

/* Adds a reference from the last node that may be no address, and so is never `missing`. */
void sl_builder_add_possible_edge(sl_builder *builder, uint64_t target);

/* Completes the graph. An edge to an address with no object is dropped. */
void sl_builder_link(sl_builder *builder);

/* Finds the object at an address, once the graph is linked. Returns 0 if none is there. */
sl_node_id sl_builder_find(const sl_builder *builder, uint64_t address);

#endif
