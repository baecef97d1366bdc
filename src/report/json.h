/* Profiles and rankings as JSON. docs/json.md lists the fields, which only ever grow. */
#ifndef SL_REPORT_JSON_H
#define SL_REPORT_JSON_H

#include "report/report.h"

/* Writes the member "processes", and "family" if they are one. */
void sl_json_put_processes(sl_json_writer *json, const sl_profile *profile);

/* Writes the member "range", if the filter has one. */
void sl_json_put_range(sl_json_writer *json, const sl_filter *filter);

/* Writes the members for the parts that a measure's figures have. */
void sl_json_put_parts(sl_json_writer *json, const sl_measure *measure, const sl_figures *figures);

/* Writes the members for a measure's quantities, and their errors if they are estimates. */
void sl_json_put_figures(sl_json_writer *json, const sl_profile *profile, const sl_measure *measure,
                         const sl_figures *figures);

/* Writes the members of one of a ranking's rows. */
void sl_json_put_row(sl_json_writer *json, const sl_profile *profile, const sl_ranking *ranking,
                     const sl_row *row);

/* Writes the members "method" and "code", as far as a row has them. */
void sl_json_put_code(sl_json_writer *json, const sl_ranking *ranking, const sl_row *row);

/* Writes the member that has the error of another. */
void sl_json_put_error(sl_json_writer *json, const char *field, double error);

/* Writes the members "total", "row_count" and "rows" for one of a report's rankings. */
void sl_json_put_ranking(sl_json_writer *json, const sl_report *report, size_t index);

/* Writes one of a report's rankings as an object that is named for its measure. */
void sl_json_put_section(sl_json_writer *json, const sl_report *report, size_t index);

/* Writes a whole report, and leaves its object open. */
sl_json_writer sl_json_begin_view(const sl_report *report, FILE *out);

#endif
