/* Who keeps whom alive. A node dominates another if every path from the roots to that one goes
 * through it, and it retains the bytes of all that it dominates. Conservative roots count only
 * for what no other root reaches. */
#ifndef SL_HEAP_GRAPH_DOMINATORS_H
#define SL_HEAP_GRAPH_DOMINATORS_H

#include "heap_graph/graph.h"

#define SL_UNREACHED UINT32_MAX

typedef struct {
    sl_node_id *parent; /* by node: its nearest dominator, or SL_UNREACHED; 0 is its own */
    uint64_t *retained; /* by node, its own bytes included */

    /* The nodes that a root reaches. Each is followed by all that it dominates. */
    sl_node_id *order;
    sl_node_id reached;
} sl_dominators;

sl_dominators sl_dominators_new(const sl_graph *graph);
void sl_dominators_free(sl_dominators *dominators);

#endif
