#include "analysis/slices.h"

#include <math.h>
#include <stdlib.h>

#include "util/containers.h"

enum {
    PARTS = 6,
    PARTS_SEEN_MIN = 4,
};

/* Strays before this share of the total do not mark the onset. */
static const double stray_share = 0.02;
/* Of the time up to the end. What began later can't be told from work in hand. */
static const double shortest_span = 0.2;
/* Of the pace: what a part needs to count, and what the last third needs, of the first third's too.
 * A cache whose misses get rarer fails the second. */
static const double least_pace = 0.25;
static const double least_late_pace = 0.4;
static const double step_pace = 3;
/* Of the span: a pause that is always allowed at the end, for shutting down. */
static const double closing_pause = 0.125;

size_t sl_slice_of(double position)
{
    return position >= SL_SLICES ? SL_SLICES - 1 : position > 0 ? (size_t)position : 0;
}

static double overlap(size_t slice, double from, double to)
{
    return fmax(fmin(to, (double)slice + 1) - fmax(from, (double)slice), 0);
}

double sl_slices_sum(const sl_slices *slices, double from, double to)
{
    double sum = 0;
    for (size_t slice = sl_slice_of(from); slice <= sl_slice_of(to); slice++)
        sum += slices->at[slice] * overlap(slice, from, to);
    return sum;
}

void sl_slices_spread(sl_slices *slices, double from, double to, double amount)
{
    size_t last = sl_slice_of(to);
    if (sl_slice_of(from) >= last) {
        slices->at[last] += amount;
        return;
    }
    for (size_t slice = sl_slice_of(from); slice <= last; slice++)
        slices->at[slice] += amount * overlap(slice, from, to) / (to - from);
}

sl_slices sl_slices_all(double value)
{
    sl_slices slices;
    for (size_t slice = 0; slice < SL_SLICES; slice++)
        slices.at[slice] = value;
    return slices;
}

static double find_onset(const sl_slices *added, double end)
{
    double strays = stray_share * sl_slices_sum(added, 0, end);
    size_t slice = 0;
    while (slice + 1 < SL_SLICES && (strays -= added->at[slice]) >= 0)
        slice++;
    return (double)slice;
}

/* Fills in the pace of each part that was seen, and returns their number. */
static size_t find_paces(const sl_slices *added, const sl_slices *seen, double from, double to,
                         double paces[PARTS])
{
    double width = (to - from) / PARTS;
    size_t count = 0;
    for (int part = 0; part < PARTS; part++) {
        double start = from + part * width;
        double watched = sl_slices_sum(seen, start, start + width);
        if (watched > width / 10)
            paces[count++] = sl_slices_sum(added, start, start + width) / watched;
    }
    return count;
}

static double median(const double *values, size_t count)
{
    double sorted[PARTS];
    memcpy(sorted, values, count * sizeof *values);
    qsort(sorted, count, sizeof *sorted, sl_compare_doubles);
    return sorted[count / 2];
}

/* What comes in bursts has stopped only after a longer pause than its usual ones. */
static bool has_stopped(const sl_slices *added, const sl_slices *seen, const sl_trend *trend,
                        double end)
{
    double pause = 0;
    double longest = 0;
    for (size_t slice = sl_slice_of(trend->onset); slice <= sl_slice_of(end); slice++) {
        double watched = seen->at[slice] * overlap(slice, 0, end);
        bool has_more = added->at[slice] > least_pace * trend->pace * watched;
        longest = has_more ? fmax(longest, pause) : longest;
        pause = has_more ? 0 : pause + watched;
    }
    return pause > fmax(closing_pause * (end - trend->onset), 1.5 * longest);
}

sl_trend sl_trend_of(const sl_slices *added, const sl_slices *seen, double end)
{
    sl_slices all_seen = sl_slices_all(1);
    seen = seen ? seen : &all_seen;
    sl_trend trend = {.onset = find_onset(added, end)};
    double span = end - trend.onset;
    double paces[PARTS];
    size_t count = span > 0 ? find_paces(added, seen, trend.onset, end, paces) : 0;
    if (count < PARTS_SEEN_MIN)
        return trend;
    trend.pace = median(paces, count);
    size_t slow_parts = 0;
    for (size_t part = 0; part < count; part++)
        slow_parts += paces[part] < least_pace * trend.pace;
    double late_pace = (paces[count - 2] + paces[count - 1]) / 2;
    /* A first part that is far ahead of the second has a step in it. */
    double early_pace = (fmin(paces[0], 1.5 * paces[1]) + paces[1]) / 2;
    trend.is_steady = trend.pace > 0 && span >= shortest_span * end && slow_parts <= 1 &&
                      late_pace >= least_late_pace * fmax(trend.pace, early_pace) &&
                      !has_stopped(added, seen, &trend, end);
    trend.early_share = late_pace > 0 ? (paces[0] + paces[1]) / 2 / late_pace : 1;
    if (paces[0] > step_pace * trend.pace)
        trend.first_step =
            (paces[0] - trend.pace) * sl_slices_sum(seen, trend.onset, trend.onset + span / PARTS);
    return trend;
}
