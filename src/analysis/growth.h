/* Tells a leak from what is merely alive.
 *
 * Growth is the change in what is alive over the second half of the run, so that loading and
 * warming up don't count. It is kept only for sites that grow steadily: their live objects reach a
 * new high at several collections, one of them late, or their old objects get bigger. That leaves
 * out a table that is filled once, and a big buffer that happens to be in use at the end. */
#ifndef SL_ANALYSIS_GROWTH_H
#define SL_ANALYSIS_GROWTH_H

#include "analysis/cost.h"

enum {
    SL_GROWTH_HIGHS = 3,
};

/* Reads the steady growth, or with a range all the changes in it to what is alive. */
void sl_read_growth(const sl_cost_reader *reader);

/* How many collections the steady growth is watched over. */
size_t sl_growth_collections(const sl_recording *recording);

#endif
