/* Charges the objects, collections or samples of one recording to a ranking's rows. */
#ifndef SL_ANALYSIS_CHARGING_H
#define SL_ANALYSIS_CHARGING_H

#include "analysis/ranking.h"

/* An origin's figures. Their variance lacks any that comes of watching only some cycles. */
sl_figures sl_usage_figures(const sl_recording *recording, const sl_census *census, size_t origin,
                            sl_measure measure);

void sl_ranking_add(sl_ranking *ranking, const sl_recording *recording, const sl_census *census);

#endif
