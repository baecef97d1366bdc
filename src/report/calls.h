/* What `--tree` and `--focus` add to a view, as text and JSON. */
#ifndef SL_REPORT_CALLS_H
#define SL_REPORT_CALLS_H

#include "report/report.h"

void sl_calls_print(const sl_report *report, FILE *out);

/* Writes the members "focus" and "tree", as far as they were asked for. */
void sl_json_put_calls(sl_json_writer *json, const sl_report *report);

#endif
