/* What the views of time add to the JSON. */
#ifndef SL_REPORT_TIME_JSON_H
#define SL_REPORT_TIME_JSON_H

#include "report/report.h"

void sl_json_put_time(sl_json_writer *json, const sl_report *report);

#endif
