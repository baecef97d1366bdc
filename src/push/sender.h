/* Sends one piece, request by request, and keeps its receipt in step. */
#ifndef SL_PUSH_SENDER_H
#define SL_PUSH_SENDER_H

#include <signal.h>

#include "push/http.h"
#include "push/source_folder.h"
#include "push/tags.h"

typedef struct {
    unsigned failures_in_a_row;
    uint64_t resume_ns; /* on the monotonic clock */
} sl_backoff;

/* Counts a failure and sets the time to resume. Returns the wait in seconds. */
uint64_t sl_back_off(sl_backoff *backoff, uint64_t asked_seconds);

typedef struct {
    sl_http *http;
    const sl_tags *tags;
    const sl_filter *filter;
    uint32_t retries;
    bool is_watching;
    const volatile sig_atomic_t *is_stopping; /* then nothing is tried twice */

    sl_backoff server; /* until it is over, the server is left alone */
    sl_backoff series; /* until it is over, series that found no room are not offered again */
} sl_sender;

/* What became of a piece. Those from SL_DELIVERY_REFUSED on have been explained on stderr. */
typedef enum {
    SL_DELIVERY_SENT,
    SL_DELIVERY_SENT_BEFORE,
    SL_DELIVERY_SKIPPED,    /* the filters leave none of it */
    SL_DELIVERY_UNFINISHED, /* the file is still being written */
    SL_DELIVERY_MOVED,      /* its name is no longer its own */
    SL_DELIVERY_REFUSED,
    SL_DELIVERY_OTHER_FILTERS, /* some of it was sent with those, so it is not sent again */
    SL_DELIVERY_LIMITED,       /* the server has no room for some of its series, and has the rest */
    SL_DELIVERY_POSTPONED,
    SL_DELIVERY_IMPOSSIBLE, /* as is any other */
} sl_delivery;

/* Sends a file that has a receipt. `run_start_unix_ns` is what --from and --to count from. */
sl_delivery sl_deliver(sl_sender *sender, sl_receipts *receipts, const sl_piece_file *file,
                       uint64_t run_start_unix_ns);

/* Waits until a time on the monotonic clock, or until it is to stop. */
void sl_sender_wait(const sl_sender *sender, uint64_t until_ns);

#endif
