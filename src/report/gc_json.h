/* The GC view's own fields in the JSON. */
#ifndef SL_REPORT_GC_JSON_H
#define SL_REPORT_GC_JSON_H

#include "report/report.h"

void sl_json_put_gc(sl_json_writer *json, const sl_report *report);

#endif
