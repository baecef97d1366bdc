/* Sends what is finished in some folders, once or until it is told to stop. */
#ifndef SL_PUSH_PUSHER_H
#define SL_PUSH_PUSHER_H

#include "analysis/filter.h"
#include "push/tags.h"

typedef struct {
    const char *url;
    const char *state_folder; /* or NULL */
    sl_tags tags;
    sl_filter filter;
    uint32_t timeout_seconds;
    uint32_t retries;
    bool is_watching;
    bool retries_refused;
    bool is_quiet;
} sl_push_options;

/* Sends files and folders (char *), and handles SIGINT and SIGTERM meanwhile. It fails if a
 * finished recording is left unsent. */
bool sl_push(const sl_push_options *options, const sl_vector *paths);

#endif
