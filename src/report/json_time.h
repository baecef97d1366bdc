/* What the views of time add to the JSON. */
#ifndef SL_REPORT_JSON_TIME_H
#define SL_REPORT_JSON_TIME_H

#include "report/report.h"

struct json_object;

void sl_json_put_time(struct json_object *root, const sl_report *report);
void sl_json_put_states(struct json_object *object, const sl_time_figures *figures);

#endif
