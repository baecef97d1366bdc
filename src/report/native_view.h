/* The view of the memory that C code has from malloc, and that no object owns. */
#ifndef SL_REPORT_NATIVE_VIEW_H
#define SL_REPORT_NATIVE_VIEW_H

#include "report/report.h"

extern const sl_view sl_native_view;

#endif
