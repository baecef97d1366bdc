/* Makes a ledger smaller by shortening its smallest stacks.
 *
 * Such a stack keeps its part among the big ones, then has a frame that says "(pruned)", and then
 * only the frames that a table would charge. So totals, and each row's own figures, stay exact. */
#ifndef SL_HTML_PRUNING_H
#define SL_HTML_PRUNING_H

#include "html/ledger.h"

typedef struct {
    size_t stacks; /* that were shortened */
    double share;  /* of any measure, that none of them was above */
} sl_pruning;

/* A copy that has at most `kept` of the nodes whole, and nothing that no figure needs. */
sl_ledger sl_ledger_prune(const sl_ledger *ledger, sl_labels *labels, size_t kept,
                          sl_pruning *pruning);

#endif
