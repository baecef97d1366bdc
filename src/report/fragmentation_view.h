/* The fragmentation view: how full the heap's pages are, who keeps the nearly empty ones, and what
 * resident memory is made of. */
#ifndef SL_REPORT_FRAGMENTATION_VIEW_H
#define SL_REPORT_FRAGMENTATION_VIEW_H

#include "report/report.h"

extern const sl_view sl_fragmentation_view;

#endif
