/* Text output that the views share. Names come last on a line, so no width of theirs matters. */
#ifndef SL_REPORT_TABLE_H
#define SL_REPORT_TABLE_H

#include "report/report.h"

/* What was recorded, then the warnings. */
void sl_table_print_heading(const sl_report *report, FILE *out);

/* "TITLE: 1.2 MB in 30,000 objects", with no line break. */
void sl_table_print_total(const sl_report *report, const sl_ranking *ranking, const char *title,
                          FILE *out);

void sl_table_print_columns(const sl_report *report, const sl_ranking *ranking, FILE *out);

/* A `width` of 0 clips no name. */
void sl_table_print_rows(const sl_report *report, const sl_ranking *ranking, size_t width,
                         FILE *out);

/* Says how many rows were left out, if any. */
void sl_table_print_hidden(size_t hidden, FILE *out);

/* The report's first ranking, with its column headings. */
void sl_table_print_whole(const sl_report *report, FILE *out);

/* A whole view of the report's first ranking. */
void sl_table_view_print(const sl_report *report, FILE *out);

#endif
