/* Optional: how often each label was entered, for figures by request, job or test. */
#ifndef SLOTLIGHT_REQUESTS_H
#define SLOTLIGHT_REQUESTS_H

#include "recorder.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SL_NOT_MEASURED UINT64_MAX

/* The pair of a label that begins so names a test. */
#define SL_TEST_LABEL_KEY "test="

/* One stretch of work under a label. Its times are by CLOCK_MONOTONIC. */
typedef struct {
    sl_name_id label;  /* the name that `sl_stack_with_label` is given */
    sl_name_id outer;  /* the label that it began under, or 0 */
    sl_name_id thread; /* or 0 */
    uint64_t start_ns;
    uint64_t end_ns;

    /* Its own, without those of requests within it; or SL_NOT_MEASURED. */
    uint64_t cpu_ns;
    uint64_t objects;
} sl_request;

/* Notes a request that has ended. Where there are very many they are summed, and written by
 * `sl_recorder_checkpoint` and at the end. */
sl_status sl_recorder_note_request(sl_recorder *recorder, const sl_request *request);

#ifdef __cplusplus
}
#endif

#endif
