/* The page's one piece of JSON: the summary as `report --json` has it, and the texts that the grids
 * refer to. viewer/data.js has its type. */
#ifndef SL_HTML_SUMMARY_JSON_H
#define SL_HTML_SUMMARY_JSON_H

#include "html/page.h"

void sl_page_pack_facts(sl_page *page);

#endif
