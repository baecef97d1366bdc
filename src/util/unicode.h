/* Turns a name's bytes into text that every output can carry. */
#ifndef SL_UTIL_UNICODE_H
#define SL_UTIL_UNICODE_H

#include <stddef.h>

/* Returns valid UTF-8, which the caller frees. A NUL, and a byte that means nothing in the
 * encoding, become \xNN. An empty or unknown encoding is taken as UTF-8. */
char *sl_unicode_from(const char *bytes, size_t size, const char *encoding);

#endif
