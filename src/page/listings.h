/* The source lines around a ledger's sites, as the files have them now. */
#ifndef SL_PAGE_LISTINGS_H
#define SL_PAGE_LISTINGS_H

#include "page/ledger.h"

typedef struct {
    sl_grid lines;
    size_t changed_files; /* since `start_unix_ns` */
    size_t omitted_files; /* for lack of room */
} sl_listings;

/* Takes files until their lines come to `budget` bytes, and the user's own first. The caller frees
 * the grid. */
sl_listings sl_listings_read(const sl_ledger *ledger, sl_labels *labels, uint64_t start_unix_ns,
                             size_t budget);

#endif
