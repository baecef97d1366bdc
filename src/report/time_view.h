#ifndef SL_REPORT_TIME_VIEW_H
#define SL_REPORT_TIME_VIEW_H

#include "report/report.h"

extern const sl_view sl_time_view;
extern const sl_view sl_jit_view;

/* These print whole lines. */
void sl_time_view_print_total(const sl_time_profile *time, FILE *out);
void sl_time_view_print_states(const sl_time_figures *figures, FILE *out);

#endif
