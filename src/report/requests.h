/* The figures for each request, which every view has where its rows are labels. */
#ifndef SL_REPORT_REQUESTS_H
#define SL_REPORT_REQUESTS_H

#include "analysis/profile.h"
#include "util/json_writer.h"

/* Prints the `top` labels whose requests cost most, or all for 0. `match` may be NULL. */
void sl_requests_print(const sl_profile *profile, const regex_t *match, uint32_t top, FILE *out);

/* Writes the members "count", "per_request" and "worst" of a label's row. */
void sl_json_put_requests(sl_json_writer *json, const sl_profile *profile, uint32_t label);

#endif
