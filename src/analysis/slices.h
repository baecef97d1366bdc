/* Amounts over a run that is cut into slices of equal work, and whether they come steadily.
 *
 * A position is a time in slices, from 0 to SL_SLICES, and may have a fraction. */
#ifndef SL_ANALYSIS_SLICES_H
#define SL_ANALYSIS_SLICES_H

#include <stdbool.h>
#include <stddef.h>

enum {
    SL_SLICES = 48,
};

typedef struct {
    double at[SL_SLICES];
} sl_slices;

/* The slice that a position is in. The end belongs to the last. */
size_t sl_slice_of(double position);

/* The sum between two positions. A slice that is cut counts in part. */
double sl_slices_sum(const sl_slices *slices, double from, double to);

static inline double sl_slices_total(const sl_slices *slices)
{
    return sl_slices_sum(slices, 0, SL_SLICES);
}

/* Adds an amount evenly between two positions, which may be the same. */
void sl_slices_spread(sl_slices *slices, double from, double to, double amount);

/* Returns slices that all have one value. */
sl_slices sl_slices_all(double value);

/* How something was added to, from when that began to the end of the evidence. */
typedef struct {
    bool is_steady; /* in most parts of that time, and still at its end */
    double onset;
    double pace;        /* the usual amount in a slice */
    double early_share; /* the first third's pace over the last third's */
    double first_step;  /* what the first part has beyond the pace, if that is far more */
} sl_trend;

/* `seen` is how far each slice was observed, so that one that was not counts as no evidence. It is
 * NULL if all were. */
sl_trend sl_trend_of(const sl_slices *added, const sl_slices *seen, double end);

#endif
