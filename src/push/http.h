/* Posts to one URL, with the credentials of the environment. No text from here holds a secret. */
#ifndef SL_PUSH_HTTP_H
#define SL_PUSH_HTTP_H

#include <stdbool.h>

#include "base/message.h"
#include "base/vector.h"

typedef struct sl_http sl_http;

typedef enum {
    SL_HTTP_ACCEPTED,
    SL_HTTP_REFUSED,     /* this request, for good; another may do */
    SL_HTTP_UNAVAILABLE, /* for now */
    SL_HTTP_MISDIRECTED, /* the URL, the credentials or the certificate are wrong */
} sl_http_verdict;

typedef struct {
    sl_http_verdict verdict;
    bool may_have_arrived;
    uint64_t retry_after_seconds; /* or 0 */
    char reason[SL_MESSAGE_MAX];
} sl_http_answer;

/* Checks the URL and the credentials. `path` is added to the URL's own, unless that ends in it. */
sl_http *sl_http_open(const char *url, const char *path, uint32_t timeout_seconds);
void sl_http_close(sl_http *http);

/* The URL and the tenant: what tells one store from another. */
const char *sl_http_destination(const sl_http *http);

sl_http_answer sl_http_post(sl_http *http, const sl_vector *body);

#endif
