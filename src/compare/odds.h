/* How much a recording's sampling can miss. */
#ifndef SL_COMPARE_ODDS_H
#define SL_COMPARE_ODDS_H

#include <math.h>

#include "reader/recording.h"

/* One object in this many was counted, at the worst. It is 1 for an exact recording. */
static inline double sl_longest_odds(const sl_recording *recording)
{
    double odds = fmax(recording->interval, 1);
    for (size_t i = 0; i < recording->origins.count; i++)
        odds = fmax(odds, sl_weight_of(recording, i)->odds);
    return odds;
}

#endif
