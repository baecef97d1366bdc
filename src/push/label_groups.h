/* Sorts a profile's rows by the series that Pyroscope will store them in. */
#ifndef SL_PUSH_LABEL_GROUPS_H
#define SL_PUSH_LABEL_GROUPS_H

#include "export/export.h"

/* The rows that have one set of the program's labels. */
typedef struct {
    sl_cost_table costs;
    bool has_labels;
    double size;
    size_t number; /* in the order that they were found */
} sl_label_group;

/* Returns a vector of sl_label_group: the one without labels, and then the biggest first.
 * `taken_keys` are those of `sl_label_pairs`. */
sl_vector sl_label_groups(sl_export *export, unsigned measures, const char *const *taken_keys);
void sl_label_groups_free(sl_vector *groups);

#endif
