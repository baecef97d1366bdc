/* `--view sharing`: what each process of a family costs, and why its shared pages were copied. */
#ifndef SL_REPORT_SHARING_VIEW_H
#define SL_REPORT_SHARING_VIEW_H

#include "report/report.h"

extern const sl_view sl_sharing_view;

#endif
