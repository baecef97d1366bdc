/* The views of where objects are placed: by which path, and while the nursery was full. */
#ifndef SL_REPORT_NURSERY_VIEWS_H
#define SL_REPORT_NURSERY_VIEWS_H

#include "report/report.h"

/* The indexes of their second rankings. */
enum {
    SL_PATHS_VIEW_BUFFERS = 1,
    SL_DEGRADED_VIEW_PINNED = 1,
};

extern const sl_view sl_paths_view;
extern const sl_view sl_degraded_view;

#endif
