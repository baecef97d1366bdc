/* Makes cost tables smaller by shortening their smallest stacks.
 *
 * Such a stack keeps its part among the big ones, then has a frame that says "(pruned)", and then
 * only the frames that a table would charge. So totals, and each row's own figures, stay exact. */
#ifndef SL_HTML_PRUNING_H
#define SL_HTML_PRUNING_H

#include "analysis/packed_costs.h"

/* The most that each stack has of any measure, with its callees. */
typedef struct {
    const sl_stack_table *stacks;
    float *shares; /* by stack */
} sl_stack_shares;

/* `tables` are sl_packed_costs. */
sl_stack_shares sl_stack_shares_new(const sl_stack_table *stacks, const sl_vector *tables);
void sl_stack_shares_free(sl_stack_shares *shares);

typedef struct {
    sl_stack_table stacks; /* only those that some figure needs */
    size_t whole;          /* stacks */
    size_t shortened;      /* stacks */
    double share;          /* of any measure, that none of those was above */

    const sl_stack_table *source;
    struct sl_stack_plan *plans; /* by the source's stack */
} sl_pruning;

/* Begins a copy that has at most `kept` of the stacks whole. */
sl_pruning sl_pruning_new(const sl_stack_shares *shares, size_t kept);

/* Gives a cell its stack in the copy. It is an sl_cell_mapper. */
void sl_pruning_move_cell(void *pruning, sl_cell *cell);

/* Frees the copy, and leaves the figures. */
void sl_pruning_free(sl_pruning *pruning);

#endif
