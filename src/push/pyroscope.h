/* Turns one piece into the requests of Pyroscope's push API. */
#ifndef SL_PUSH_PYROSCOPE_H
#define SL_PUSH_PYROSCOPE_H

#include "export/export.h"
#include "push/http.h"
#include "push/tags.h"

#define SL_PYROSCOPE_PATH "/push.v1.PusherService/Push"

/* Makes the requests for an export of one file, read with `sl_pprof_format` and no view; its notes
 * may change. Returns the bodies, each a vector of bytes. The same file and tags always give the
 * same ones. The server stores all of a request or none of it. */
sl_vector sl_pyroscope_requests(sl_export *export, const sl_tags *tags);
void sl_pyroscope_requests_free(sl_vector *requests);

/* Whether the server had no room for the request's series. It may take other requests. */
bool sl_pyroscope_is_at_series_limit(const sl_http_answer *answer);

#endif
