/* Rankings as text. Names come last on a line, so no width of theirs matters. */
#ifndef SL_REPORT_TABLE_H
#define SL_REPORT_TABLE_H

#include "analysis/profile.h"

/* Prints the line that says what was recorded. */
void sl_table_print_processes(const sl_profile *profile, FILE *out);

/* Prints the line that says which threads, labels and time the filter keeps, unless that is all. */
void sl_table_print_filter(const sl_filter *filter, FILE *out);

/* Prints a line for each string of a vector. */
void sl_table_print_warnings(const sl_vector *warnings, FILE *out);

/* Prints all that comes before a measure's figures: the processes, the filter and the warnings. */
void sl_table_print_heading(const sl_profile *profile, const sl_measure *measure, FILE *out);

/* Prints "TITLE: 1.2 MB in 30,000 objects", with no line break. A NULL title is the measure's. */
void sl_table_print_total(const sl_profile *profile, const sl_ranking *ranking, const char *title,
                          FILE *out);

void sl_table_print_columns(const sl_profile *profile, const sl_ranking *ranking, FILE *out);

/* Prints the first `top` rows, or all for 0. A `width` of 0 clips no name. */
void sl_table_print_rows(const sl_profile *profile, const sl_ranking *ranking, uint32_t top,
                         size_t width, FILE *out);

/* Says how many of `count` rows were left out after the first `top`, if any. */
void sl_table_print_hidden(size_t count, size_t top, FILE *out);

/* Prints the columns' headings, the rows, and how many are left out. */
void sl_table_print(const sl_profile *profile, const sl_ranking *ranking, uint32_t top, FILE *out);

/* Prints an empty line, the total's line and the table. */
void sl_table_print_section(const sl_profile *profile, const sl_ranking *ranking, const char *title,
                            uint32_t top, FILE *out);

#endif
