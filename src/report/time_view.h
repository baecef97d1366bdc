/* The views of where sampled time and the JIT's time go. */
#ifndef SL_REPORT_TIME_VIEW_H
#define SL_REPORT_TIME_VIEW_H

#include "report/report.h"

extern const sl_view sl_time_view;
extern const sl_view sl_jit_view;

/* Asks for the JIT's total, which the lines of `sl_time_view_print_total` have too. */
void sl_time_view_ask(sl_report *report);

/* Prints the lines that say how much time was sampled, and in which states. */
void sl_time_view_print_total(const sl_profile *profile, FILE *out);

/* Prints each state's share of some time, and ends the line. */
void sl_time_view_print_states(const sl_figures *time, FILE *out);

#endif
