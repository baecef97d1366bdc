/* The summary: one screen that leads with what to look at. */
#ifndef SL_REPORT_SUMMARY_H
#define SL_REPORT_SUMMARY_H

#include "report/report.h"

/* Its rankings, in the profile. */
enum {
    SL_SUMMARY_ALLOCATED,
    SL_SUMMARY_LIVE,
    SL_SUMMARY_ALLOCATED_CLASSES,
    SL_SUMMARY_LIVE_CLASSES,
    SL_SUMMARY_TIME,
};

extern const sl_view sl_summary_view;

#endif
