/* A diff as text, as JSON and as a page. `top` is the rows to show, or 0 for all. */
#ifndef SL_COMPARE_DIFF_OUTPUT_H
#define SL_COMPARE_DIFF_OUTPUT_H

#include "compare/diff.h"
#include "util/json_writer.h"

void sl_diff_print(const sl_diff *diff, uint32_t top, FILE *out);

/* Writes the JSON, and leaves its object open. */
sl_json_writer sl_diff_begin_json(const sl_diff *diff, uint32_t top, FILE *out);

/* Appends the page to a vector of char, and may add warnings to the diff. Returns false after one
 * line on stderr. */
bool sl_diff_page(sl_diff *diff, uint32_t top, sl_vector *html);

#endif
