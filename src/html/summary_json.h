/* The page's one piece of JSON: the summary as `report --json` has it, the table of measures, and
 * the texts that the grids refer to. */
#ifndef SL_HTML_SUMMARY_JSON_H
#define SL_HTML_SUMMARY_JSON_H

#include "analysis/cycle_error.h"
#include "report/report.h"

/* Appends it to the page. `warnings` are strings that say what the page itself leaves out. */
void sl_page_pack_summary(sl_vector *html, const sl_report *summary, uint64_t period_ns,
                          const sl_vector *cycle_models, const sl_vector *warnings);

#endif
