/* The HTML report: one file with the viewer, and the data that it draws from. docs/page.md has its
 * budget. */
#ifndef SL_HTML_PAGE_H
#define SL_HTML_PAGE_H

#include "html/costs.h"
#include "html/holders.h"
#include "report/report.h"

typedef struct {
    size_t budget; /* bytes */
    bool wants_source;
    const sl_filter *filter;
} sl_page_options;

typedef struct {
    sl_page_options options;
    sl_report summary;
    sl_page_costs costs;
    sl_vector cycle_models; /* sl_cycle_model, by process */
    sl_grid tracks;
    sl_grid spans;
    sl_page_holders holders;
    size_t files;
    size_t films;
    sl_grid film_lengths; /* as recorded, by process, since a film may not fit the page */
    sl_vector warnings;   /* char *: what the page itself leaves out */
    sl_vector html;       /* char */
} sl_page;

/* Returns false after one line on stderr. The page must not move, and must be freed either way. */
bool sl_page_make(sl_page *page, char *const *paths, size_t count, sl_page_options options);
void sl_page_free(sl_page *page);

#endif
