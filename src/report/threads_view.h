/* The view of where each thread's time goes. */
#ifndef SL_REPORT_THREADS_VIEW_H
#define SL_REPORT_THREADS_VIEW_H

#include "report/report.h"

extern const sl_view sl_threads_view;

#endif
