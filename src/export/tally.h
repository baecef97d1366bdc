/* The figures of the views by stack, class and thread. They are weighted as a ranking's are. */
#ifndef SL_EXPORT_TALLY_H
#define SL_EXPORT_TALLY_H

#include "export/stack_set.h"
#include "export/views.h"

/* Ids of a stack set. */
typedef struct {
    uint32_t stack;
    uint32_t class_name; /* or 0, where there is no object */
    uint32_t thread;
} sl_tally_key;

typedef struct {
    sl_tally_key key;
    double counts[SL_EXPORT_VIEWS];
    double sizes[SL_EXPORT_VIEWS];
} sl_tally_row;

typedef struct {
    uint32_t thread;
    uint32_t stack;
} sl_stack_sum_key;

typedef struct {
    sl_stack_sum_key key;
    double value;
} sl_stack_sum;

/* `rows` is a table of sl_tally_row. Nothing is live in a process that exec has replaced. */
void sl_tally_add(sl_table *rows, sl_importer *importer, unsigned views, bool is_replaced);

/* One column by stack, as sl_stack_sum, ordered by thread. Unless `splits_by_thread`, every thread
 * is 0. Sums that are not positive are left out, and `lost`, unless NULL, gets their total. The
 * caller frees the vector. */
sl_vector sl_tally_sum(const sl_table *rows, sl_column column, bool splits_by_thread, double *lost);

static inline double sl_tally_value(const sl_tally_row *row, sl_column column)
{
    return column.is_count ? row->counts[column.view] : row->sizes[column.view];
}

#endif
