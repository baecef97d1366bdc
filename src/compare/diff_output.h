/* A diff as text, as JSON and as a page. `top` is the rows to show, or 0 for all. */
#ifndef SL_COMPARE_DIFF_OUTPUT_H
#define SL_COMPARE_DIFF_OUTPUT_H

#include "compare/diff.h"

struct json_object;

void sl_diff_print(const sl_diff *diff, uint32_t top, FILE *out);

/* Only with json-c. The caller owns the object. */
struct json_object *sl_diff_json(const sl_diff *diff, uint32_t top);

/* These return false after one line on stderr if the command was built without a library. */
bool sl_diff_print_json(const sl_diff *diff, uint32_t top, FILE *out);

/* The diff must have its stacks. It appends to a vector of char, and may add a warning. */
bool sl_diff_page(sl_diff *diff, uint32_t top, sl_vector *html);

#endif
