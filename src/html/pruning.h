/* Makes a cost table smaller by shortening its smallest stacks.
 *
 * Such a stack keeps its part among the big ones, then has a frame that says "(pruned)", and then
 * only the frames that a table would charge. So totals, and each row's own figures, stay exact. */
#ifndef SL_HTML_PRUNING_H
#define SL_HTML_PRUNING_H

#include "analysis/cost_table.h"

typedef struct {
    sl_stack_table stacks; /* only those that some figure needs */
    sl_cost_table costs;
    size_t shortened; /* stacks */
    double share;     /* of any measure, that none of those was above */
} sl_pruning;

/* Copies the tables, with at most `kept` of the stacks whole. */
sl_pruning sl_prune(const sl_cost_table *costs, const sl_stack_table *stacks, size_t kept);

/* Frees the tables, and leaves the figures. */
void sl_pruning_free(sl_pruning *pruning);

#endif
