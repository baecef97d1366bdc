/* Sends what is finished in some folders, once or until it is told to stop. */
#ifndef SL_PUSH_PUSHER_H
#define SL_PUSH_PUSHER_H

#include <stdint.h>

#include "push/tags.h"

typedef struct {
    const char *url;
    const char *state_folder; /* or NULL */
    sl_tags tags;
    uint32_t timeout_seconds;
    uint32_t retries;
    bool is_watching;
    bool retries_refused;
    bool is_quiet;
} sl_push_options;

/* `paths` ends with NULL. It handles SIGINT and SIGTERM. Returns false, having said why, if a
 * finished recording is left unsent. */
bool sl_push(const sl_push_options *options, char *const *paths);

#endif
