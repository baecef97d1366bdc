/* Compresses bytes as gzip. */
#ifndef SL_UTIL_GZIP_H
#define SL_UTIL_GZIP_H

#include "base/vector.h"

/* What this build must be given before it can compress, or NULL. */
#if SL_HAVE_ZLIB
#define SL_GZIP_LACK NULL
#else
#define SL_GZIP_LACK "zlib: apt-get install zlib1g-dev"
#endif

/* The caller frees the vector of bytes. The same input gives the same output. Call it only if
 * SL_GZIP_LACK is NULL. */
sl_vector sl_gzip(const void *bytes, size_t size);

/* Compresses bytes that come in parts. Ending frees the stream, and returns what `sl_gzip` would.
 */
typedef struct sl_gzip_stream sl_gzip_stream;
sl_gzip_stream *sl_gzip_begin(void);
void sl_gzip_add(sl_gzip_stream *gzip, const void *bytes, size_t size);
sl_vector sl_gzip_end(sl_gzip_stream *gzip);

#endif
