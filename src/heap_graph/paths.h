/* One path from the roots to each object, in the program's own words. Objects that are held the
 * same way have the same path. docs/heap.md says which path is chosen. */
#ifndef SL_HEAP_GRAPH_PATHS_H
#define SL_HEAP_GRAPH_PATHS_H

#include "heap_graph/graph.h"

/* From 1. A node that no root reaches has the path 0. */
typedef uint32_t sl_path_id;

typedef struct {
    const sl_graph *graph;
    sl_path_id *of_node;
    uint32_t *label; /* by node: of the last edge on its path */
    sl_table steps;
    sl_table label_sets; /* the variables that each fold stands for */
} sl_paths;

sl_paths sl_paths_new(const sl_graph *graph);
void sl_paths_free(sl_paths *paths);

/* Whether the node is further down a list or a tree, so that its path ends in "…" and its class. */
bool sl_paths_ends_in_fold(const sl_paths *paths, sl_node_id node);

/* A path that ends in the node's name, even if the node is folded or not reached. */
sl_path_id sl_paths_to(sl_paths *paths, sl_node_id node);

/* The path's words (const char *), from the root on. The caller frees the vector. */
sl_vector sl_paths_words(const sl_paths *paths, sl_path_id path);

/* The words joined by arrows. The caller frees it. */
char *sl_paths_spell(const sl_paths *paths, sl_path_id path);

#endif
