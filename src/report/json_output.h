/* The start and the end of every JSON report. */
#ifndef SL_REPORT_JSON_OUTPUT_H
#define SL_REPORT_JSON_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

struct json_object;

struct json_object *sl_json_begin(const char *view);

/* Prints it and frees it. Returns false after one line on stderr, as it does without json-c. */
bool sl_json_end(struct json_object *root, FILE *out);

#endif
