/* A report as one JSON object. docs/reports.md lists the fields, which only ever grow. */
#ifndef SL_REPORT_JSON_H
#define SL_REPORT_JSON_H

#include "report/report.h"

struct json_object;

/* Only with json-c. The caller owns the object. */
struct json_object *sl_json_of_report(const sl_report *report);

/* Returns false after one line on stderr if the command was built without json-c. */
bool sl_json_print(const sl_report *report, FILE *out);

#endif
