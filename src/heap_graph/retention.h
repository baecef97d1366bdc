/* What each class, each big holder and each branch of the dominator tree keeps alive. */
#ifndef SL_HEAP_GRAPH_RETENTION_H
#define SL_HEAP_GRAPH_RETENTION_H

#include "heap_graph/dominators.h"
#include "heap_graph/heap_paths.h"

typedef struct {
    uint64_t objects;
    uint64_t bytes;
    uint64_t retained;
} sl_weight;

typedef struct {
    uint32_t name;
    sl_weight weight; /* an object that another of the class dominates is retained once */
} sl_class_row;

/* The objects of one name, in one variable, that one branch dominates. */
typedef struct {
    uint32_t variable;
    uint32_t name;
    uint32_t class_name; /* not `name` if that is a class's or a thread's own; 0 for a root */
    uint32_t depth;      /* from 0 */
    sl_weight weight;
} sl_branch;

/* Lists the classes (sl_class_row), the most retained first. The caller frees the vector. */
sl_vector sl_retention_by_class(const sl_graph *graph, const sl_dominators *dominators);

/* Lists the single objects (sl_node_id) that retain most, none of which dominates another. The
 * caller frees the vector. */
sl_vector sl_retention_holders(const sl_graph *graph, const sl_dominators *dominators);

/* Lists the branches (sl_branch) that retain at least `least` bytes, each followed by its own. The
 * caller frees the vector. */
sl_vector sl_retention_tree(const sl_heap_paths *paths, const sl_dominators *dominators,
                            uint64_t least);

/* What to put before a branch's name, so that a class does not read as its instances. */
static inline const char *sl_branch_keyword(const sl_graph *graph, const sl_branch *branch)
{
    return branch->name == branch->class_name ? "" : sl_graph_keyword(graph, branch->class_name);
}

static inline int sl_compare_descending(uint64_t one, uint64_t other)
{
    return (one < other) - (one > other);
}

#endif
