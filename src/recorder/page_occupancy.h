/* Writes how full the heap's pages are, and which objects keep the nearly empty ones. Calls need
 * the recorder's lock. */
#ifndef SL_RECORDER_PAGE_OCCUPANCY_H
#define SL_RECORDER_PAGE_OCCUPANCY_H

#include "recorder/state.h"

sl_page_sums sl_page_sums_new(void);
void sl_page_sums_free(sl_page_sums *survey);

#endif
