#include "analysis/copy_costs.h"

#include <math.h>

#include "reader/weights.h"

/* Each draw adds the square of what it stands for to the variance. A row may have only parts of
 * pages, and other rows the rest, so it takes their share of that, and the errors of sums hold. */
void sl_read_copies(const sl_cost_reader *reader)
{
    const sl_sharing_record *sharing = &reader->recording->sharing;
    double page = sharing->totals.page_bytes;
    if (reader->is_replaced)
        return;
    SL_FOR_EACH (const sl_copied_row, row, &sharing->copies) {
        double pages = round(row->bytes / page * SL_WEIGHT_PARTS) / SL_WEIGHT_PARTS;
        reader->take(reader, &(sl_cost){.at = row->at,
                                        .amount = {row->bytes, pages},
                                        .is_of_blocks = true,
                                        .variance = {row->bytes * row->draw_bytes,
                                                     pages * round(row->draw_bytes / page)}});
    }
}
