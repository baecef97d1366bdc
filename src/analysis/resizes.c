#include "analysis/resizes.h"

#include <math.h>

enum {
    RESIZES_MIN = 4,
    /* Resident memory can move by this much for no reason of the program's. */
    RESIDENT_NOISE_BYTES = 256000,
    /* A rise of so many times what the containers could gain is of something else. */
    UNRELATED_RISE_FACTOR = 10,
};

/* What young objects gain while their site is making others may be their first sizing. */
static bool is_making(const sl_site_history *site, size_t slice)
{
    return site->births.at[slice] > 0 || site->made[SL_COUNT].at[slice] >= 1;
}

/* A container grows in place, or is replaced by a bigger one. A sample can show only the first. */
static sl_slices find_resizes(const sl_site_history *site, sl_census census)
{
    sl_slices gains = site->old_gains;
    for (size_t slice = 0; slice < SL_SLICES; slice++)
        gains.at[slice] +=
            is_making(site, slice) || site->weight > 1 ? 0 : site->young_gains.at[slice];
    bool is_replaced = site->weight <= 1 && sl_slices_total(&gains) < site->live_bytes[census] / 2;
    /* Room that was given back is no growth. */
    double kept = is_replaced ? INFINITY : fmax(sl_slices_total(&gains), site->live_bytes[census]);
    sl_slices resizes = {{0}};
    double size = 0;
    double most = 0;
    for (size_t slice = 0; slice < SL_SLICES; slice++) {
        double made = site->made[SL_COUNT].at[slice];
        size += gains.at[slice];
        if (is_replaced)
            size = made > 0 ? site->made[SL_SIZE].at[slice] / made : 0;
        resizes.at[slice] = fmax(fmin(size, kept) - most, 0);
        most = fmax(most, size);
    }
    return most >= site->live_bytes[census] / 4 && most <= site->live_bytes[census] * 2
               ? resizes
               : (sl_slices){{0}};
}

/* The room that a resize adds is filled by the next. The last one's is taken to fill as fast. */
static sl_slices find_contents(sl_resizes *found)
{
    const sl_slices *resizes = &found->bytes;
    sl_slices contents = {{0}};
    double room = 0;
    double pace = 0;
    for (size_t slice = 0; slice < SL_SLICES; slice++) {
        if (resizes->at[slice] < room / 16 || resizes->at[slice] <= 0)
            continue;
        sl_slices_spread(&contents, found->last, (double)slice, room);
        pace = room / fmax((double)slice - found->last, 1);
        room = resizes->at[slice];
        found->last = (double)slice;
        found->count++;
    }
    found->next = pace > 0 ? found->last + room / pace : found->last;
    double end = fmin(found->next, SL_SLICES);
    sl_slices_spread(&contents, found->last, end, pace * (end - found->last));
    return contents;
}

sl_resizes sl_resizes_from(const sl_slices *bytes)
{
    sl_resizes resizes = {.bytes = *bytes};
    sl_slices contents = find_contents(&resizes);
    resizes.filling = sl_trend_of(&contents, NULL, SL_SLICES);
    resizes.goes_on = resizes.count >= RESIZES_MIN && resizes.filling.is_steady;
    return resizes;
}

sl_resizes sl_resizes_of(const sl_site_history *site)
{
    sl_census census = sl_site_is_gone(site) ? SL_AT_LAST_OWN : SL_AT_END;
    sl_slices bytes = find_resizes(site, census);
    sl_resizes resizes = sl_resizes_from(&bytes);
    resizes.census = census;
    return resizes;
}

bool sl_resizes_are_filled(const sl_resizes *resizes, const sl_slices *resident_rises)
{
    double late = fmax(resizes->last + 1, SL_SLICES * 0.8);
    double expected = resizes->filling.pace * (SL_SLICES - late);
    double least_rise = fmax(expected / 4, fmin(expected * 0.75, RESIDENT_NOISE_BYTES));
    double rise = sl_slices_sum(resident_rises, late, SL_SLICES);
    bool is_unrelated = rise > UNRELATED_RISE_FACTOR * expected;
    return resizes->goes_on && (resizes->last >= SL_SLICES * 0.85 ||
                                (is_unrelated ? resizes->next >= SL_SLICES : rise >= least_rise));
}
