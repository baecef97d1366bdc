/* The tree of the files that were loaded, each under the one that asked for it, with what each
 * cost. A cost belongs to the newest file on its stack that was being loaded. */
#ifndef SL_ANALYSIS_REQUIRE_TREE_H
#define SL_ANALYSIS_REQUIRE_TREE_H

#include "analysis/profile.h"

typedef enum {
    SL_REQUIRE_BYTES, /* of objects that are still alive */
    SL_REQUIRE_NATIVE,
    SL_REQUIRE_TIME,
    SL_REQUIRE_FIGURES,
} sl_require_figure;

typedef struct {
    uint32_t frame; /* one of the file's, or of the gem's */
    uint32_t depth;
    double own[SL_REQUIRE_FIGURES];
    double total[SL_REQUIRE_FIGURES]; /* with all that it required */
} sl_require_row;

typedef struct {
    sl_profile *profile; /* or NULL if there is no tree */
    sl_table nodes;
    sl_vector nodes_by_stack; /* uint32_t */

    /* Set by `sl_require_tree_finish`. */
    sl_require_figure order;
    sl_vector files; /* sl_require_row: each before those that it required, the biggest first */
    sl_vector gems;  /* sl_require_row, the biggest first */
    double totals[SL_REQUIRE_FIGURES];
} sl_require_tree;

/* Has the tree see each recording of a profile. It must not move. */
void sl_require_tree_begin(sl_require_tree *tree, sl_profile *profile);

/* With a `match`, it lists only the gems that match, and the files that do or that lead to one. */
void sl_require_tree_finish(sl_require_tree *tree, const regex_t *match);
void sl_require_tree_free(sl_require_tree *tree);

#endif
