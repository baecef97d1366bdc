/* Who called whom, from a finished ranking by stack. Figures are its sizes. */
#ifndef SL_ANALYSIS_CALL_TREE_H
#define SL_ANALYSIS_CALL_TREE_H

#include "analysis/ranking.h"

typedef struct {
    uint32_t method; /* a text of the ranking */
    uint32_t depth;  /* in the tree */
    double self;
    double total;
} sl_call;

/* Each list has the biggest first. */
typedef struct {
    sl_vector nodes; /* sl_call, each before its callees */

    /* Of the method in focus. A neighbour's total is that of the calls between the two. */
    sl_call focus;
    sl_vector callers; /* sl_call */
    sl_vector callees; /* sl_call */
} sl_call_tree;

/* With a `focus`, which is a method's name, the tree's root is its outermost calls. With a `match`,
 * only the methods that match are listed, with the calls that lead to them; no figure changes. */
sl_call_tree sl_call_tree_new(const sl_ranking *stacks, const char *focus, const regex_t *match);
void sl_call_tree_free(sl_call_tree *tree);

#endif
