/* Enters one recording's objects, collections and samples in the ledger. */
#ifndef SL_HTML_ENTERING_H
#define SL_HTML_ENTERING_H

#include "analysis/census.h"
#include "html/ledger.h"

void sl_ledger_enter(sl_ledger *ledger, sl_labels *labels, const sl_recording *recording,
                     const sl_census *census, uint32_t process);

#endif
