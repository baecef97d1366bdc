/* How the command fails. The function that knows the cause says it in one line on stderr, and
 * returns false or NULL. Its callers pass that on and add nothing. */
#ifndef SL_UTIL_ERRORS_H
#define SL_UTIL_ERRORS_H

#include <stdbool.h>

#include "base/message.h"
#include "util/containers.h"
#include "util/progress.h"

/* Says a line, and is false, as in `return is_open || SL_FAIL("cannot open %s", path);`. */
#define SL_FAIL(...) (sl_progress_clear(), sl_say(__VA_ARGS__), false)

/* Keeps the lines that are said from now on off stderr, for a caller that can do without what
 * fails. Holds do not nest. */
void sl_errors_hold(void);

/* Ends a hold. Returns what was said, which the caller frees, or NULL if nothing was. */
char *sl_errors_release(void);

/* Says each of a vector of strings as a warning. */
void sl_say_warnings(const sl_vector *warnings);

#endif
