/* The views of `slotlight report`. */
#ifndef SL_REPORT_VIEWS_H
#define SL_REPORT_VIEWS_H

#include "report/report.h"

/* The list ends with NULL. Its first is the default. */
const sl_view *const *sl_views(void);

#endif
