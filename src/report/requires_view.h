/* What each file and gem cost to load. */
#ifndef SL_REPORT_REQUIRES_VIEW_H
#define SL_REPORT_REQUIRES_VIEW_H

#include "report/report.h"

extern const sl_view sl_requires_view;

#endif
