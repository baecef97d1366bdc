/* Finds the steps that a path may fold: the links of lists and trees. */
#ifndef SL_HEAP_GRAPH_REPETITION_H
#define SL_HEAP_GRAPH_REPETITION_H

#include "heap_graph/path_tree.h"

/* By node, whether the step to it may be folded. That is so if some path from the same variable
 * takes such a step again and again, unless this one is where a holder fans out into many.
 * The caller frees it. */
bool *sl_repetition_find(const sl_graph *graph, const sl_heap_path_tree *tree);

#endif
