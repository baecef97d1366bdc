/* Chooses the one reference by which each object's path reaches it. docs/heap.md says which. */
#ifndef SL_HEAP_GRAPH_PATH_TREE_H
#define SL_HEAP_GRAPH_PATH_TREE_H

#include "heap_graph/graph.h"

typedef struct {
    sl_node_id *holder; /* by node: the one before it on its path, or 0 where a path starts */
    uint32_t *variable; /* by node: of the reference from its holder, unless that is a key */
    uint32_t *key;      /* by node: or else that key. NULL if no path passes one. */

    /* The nodes that a root reaches, from node 0 on. Each comes after its holder. */
    sl_node_id *order;
    sl_node_id reached;
} sl_heap_path_tree;

sl_heap_path_tree sl_heap_path_tree_new(const sl_graph *graph);
void sl_heap_path_tree_free(sl_heap_path_tree *tree);

/* Whether a path has a word for the node, or for the reference to it. */
static inline bool sl_heap_path_tree_is_step(const sl_heap_path_tree *tree, const sl_graph *graph,
                                             sl_node_id node)
{
    return tree->variable[node] || !sl_graph_is_folded(graph, node);
}

#endif
