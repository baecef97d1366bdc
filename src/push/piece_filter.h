/* What the command's filters mean for one piece, which is read and sent by itself. */
#ifndef SL_PUSH_PIECE_FILTER_H
#define SL_PUSH_PIECE_FILTER_H

#include "analysis/filter.h"

/* Moves a filter's range to the clock of the piece's own process, and drops the bounds that do not
 * cut the piece. `run_start_unix_ns` is when the run's first process began. Returns false, and says
 * nothing, if the filter can keep none of the piece. */
bool sl_piece_filter_fit(sl_filter *filter, const sl_recording *piece, uint64_t run_start_unix_ns);

/* Tells fitted filters apart, in receipts. It is 0 for one that keeps the whole piece. */
uint64_t sl_piece_filter_digest(const sl_filter *filter);

#endif
