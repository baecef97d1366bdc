/* Measures each stretch of work under a label: its time, its CPU time and its objects. */
#ifndef SL_RUBY_STACKS_REQUESTS_H
#define SL_RUBY_STACKS_REQUESTS_H

#include "slotlight/slotlight.h"

/* The objects that this thread has made under any label, in an exact recording. */
extern _Thread_local uint64_t sl_labelled_objects;

/* Whether the thread with the GVL is reading its CPU clock for a request. Any thread may look. */
extern _Atomic bool sl_request_is_reading_clock;

typedef struct {
    uint64_t cpu_ns;
    uint64_t objects;
} sl_thread_usage;

typedef struct {
    uint64_t recording; /* that it began in, or 0 */
    uint64_t start_ns;
    bool has_usage;
    sl_thread_usage start;
} sl_open_request;

/* Call it within the session, for each new recorder. */
void sl_requests_open(void);

/* Reading the thread's usage can cost a system call. */
sl_open_request sl_request_begin(bool reads_usage);

/* Fills in the figures of a request that ends now, and its thread. Returns false if it began before
 * this recording. Call it within the session. */
bool sl_request_end(const sl_open_request *open, sl_request *request);

#endif
