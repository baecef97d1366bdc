/* One path from the roots to each object, in the program's own names. Objects that are held the
 * same way have the same path. docs/heap.md says which path is chosen.
 *
 * Paths begin as **plain** ones, which name no hash's key. path_keys.h adds those. */
#ifndef SL_HEAP_GRAPH_HEAP_PATHS_H
#define SL_HEAP_GRAPH_HEAP_PATHS_H

#include "heap_graph/graph.h"

/* A heap path, from 1. A node that no root reaches has the path 0. */
typedef uint32_t sl_heap_path_id;

typedef struct {
    const sl_graph *graph;
    sl_heap_path_id *of_node;
    sl_node_id *holder; /* by node: the one before it on its path, or 0 where a path starts */
    uint32_t *variable; /* by node: of the last edge on its path, unless that is a key */
    uint32_t *key;      /* by node: or else that key. NULL if no path passes one. */
    uint64_t *weights;  /* by node: room for path_keys.c to work in, or NULL */
    sl_table steps;
    sl_table variable_sets; /* the variables that each fold stands for */
} sl_heap_paths;

sl_heap_paths sl_heap_paths_new(const sl_graph *graph);
void sl_heap_paths_free(sl_heap_paths *paths);

/* Whether the node is further down a list or a tree, so that its path ends in "…" and its class. */
bool sl_heap_paths_ends_in_fold(const sl_heap_paths *paths, sl_node_id node);

/* A path that ends in the node's name, even if the node is folded or not reached. */
sl_heap_path_id sl_heap_paths_to(sl_heap_paths *paths, sl_node_id node);

/* The path without its last step, which has a lower id, or 0. */
sl_heap_path_id sl_heap_paths_before(const sl_heap_paths *paths, sl_heap_path_id path);

/* Returns a path without its hashes' keys. */
sl_heap_path_id sl_heap_paths_plain(const sl_heap_paths *paths, sl_heap_path_id path);

/* Adds the last step of a plain path to `before`, with keys. Only a fold can have more than one. */
sl_heap_path_id sl_heap_paths_with_keys(sl_heap_paths *paths, sl_heap_path_id before,
                                        sl_heap_path_id plain, const uint32_t *keys, size_t count);

/* The path's parts (const char *), from the root on. The caller frees the vector. */
sl_vector sl_heap_paths_parts(const sl_heap_paths *paths, sl_heap_path_id path);

/* Spells a path, with arrows between its parts. The caller frees it. */
char *sl_heap_paths_spell(const sl_heap_paths *paths, sl_heap_path_id path);

#endif
