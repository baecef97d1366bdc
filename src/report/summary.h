/* The summary: one screen that leads with what to look at. */
#ifndef SL_REPORT_SUMMARY_H
#define SL_REPORT_SUMMARY_H

#include "report/report.h"

extern const sl_view sl_summary_view;

#endif
