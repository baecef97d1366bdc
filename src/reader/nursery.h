/* Reads the records of a nursery. */
#ifndef SL_READER_NURSERY_H
#define SL_READER_NURSERY_H

#include "reader/fields.h"
#include "reader/recording.h"

void sl_nursery_read_spell(sl_recording *recording, sl_fields *record);

/* Swaps the vectors if `pinned` has more bytes than the nursery's. */
void sl_nursery_offer_pinned(sl_nursery *nursery, sl_vector *pinned);

#endif
