/* Holds what checkpoints have said of when each origin allocated, until a collection or the
 * counters give the totals, and then divides those by epoch. It never changes a total. */
#ifndef SL_READER_ACCRUALS_H
#define SL_READER_ACCRUALS_H

#include "reader/recording.h"

sl_table sl_accruals_new(void);

/* Forgets everything, and leaves the table usable. */
void sl_accruals_clear(sl_table *accruals);

/* Notes the objects and bytes, which may be negative, that an origin had in the event's time. */
void sl_accruals_add(sl_table *accruals, const sl_event *accrued);

/* Visits an event of births in parts, none negative: one for each epoch that its origin has left,
 * and the rest with the event's own time. */
void sl_accruals_divide(sl_table *accruals, sl_event births, sl_event_visitor *visit,
                        void *context);

#endif
