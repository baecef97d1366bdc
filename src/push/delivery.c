#include "push/delivery.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <time.h>

#include "base/compiler.h"
#include "base/os.h"
#include "push/pyroscope.h"

enum {
    DOUBLINGS_MAX = 6,
    /* Seconds. A longer Retry-After is not waited out here, and none counts for over an hour. */
    WAIT_MAX = 120,
    RETRY_AFTER_MAX = 3600,
    COPYING_PAUSE_MAX = 10,
};

typedef struct {
    sl_courier *courier;
    sl_receipts *receipts;
    const char *path;
    sl_receipt receipt;
} parcel;

/* In steps, since a signal can come just before a sleep. */
void sl_courier_wait(const sl_courier *courier, uint64_t until_ns)
{
    while (!*courier->is_stopping && sl_os_monotonic_ns() < until_ns)
        nanosleep(&(struct timespec){.tv_nsec = SL_SECOND_NS / 10}, NULL);
}

/* At random in the upper half of 1, 2, 4 ... 64 seconds, so that a fleet does not come back at
 * once. */
static uint64_t back_off(sl_courier *courier, uint64_t asked_seconds)
{
    unsigned failures = courier->failures_in_a_row++;
    uint64_t half_ns = SL_SECOND_NS / 2 << (failures < DOUBLINGS_MAX ? failures : DOUBLINGS_MAX);
    uint64_t asked_ns =
        (asked_seconds < RETRY_AFTER_MAX ? asked_seconds : RETRY_AFTER_MAX) * SL_SECOND_NS;
    uint64_t wait_ns = (asked_ns > half_ns ? asked_ns : half_ns) + sl_os_random() % half_ns;
    courier->resume_ns = sl_os_monotonic_ns() + wait_ns;
    return (wait_ns + SL_SECOND_NS / 2) / SL_SECOND_NS;
}

static bool mark(parcel *sending, sl_receipt_state state)
{
    sending->receipt.state = state;
    sl_receipts_put(sending->receipts, sending->receipt);
    return sl_receipts_commit(sending->receipts);
}

static sl_delivery conclude(parcel *sending, sl_receipt_state state, sl_delivery outcome)
{
    return mark(sending, state) ? outcome : SL_DELIVERY_IMPOSSIBLE;
}

/* The receipt is written first, so whoever comes after a kill knows that there is a doubt. */
static sl_delivery attempt(parcel *sending, const sl_vector *request, sl_http_answer *answer)
{
    bool is_unsure = sending->receipt.state == SL_RECEIPT_UNSURE;
    if (!mark(sending, SL_RECEIPT_UNSURE))
        return SL_DELIVERY_IMPOSSIBLE;
    if (is_unsure)
        sl_say("warning: %s: a request may have arrived already, and is sent again unchanged",
               sending->path);
    *answer = sl_http_post(sending->courier->http, request);
    sl_receipt_state undone =
        is_unsure || answer->may_have_arrived ? SL_RECEIPT_UNSURE : SL_RECEIPT_WAITING;
    switch (answer->verdict) {
    case SL_HTTP_ACCEPTED:
        sending->courier->failures_in_a_row = 0;
        sending->receipt.accepted++;
        return conclude(sending, SL_RECEIPT_WAITING, SL_DELIVERY_SENT);
    case SL_HTTP_REFUSED:
        sl_say("%s is refused%s: %s", sending->path, sending->receipt.accepted ? " in part" : "",
               answer->reason);
        return conclude(sending, SL_RECEIPT_REFUSED, SL_DELIVERY_REFUSED);
    case SL_HTTP_UNAVAILABLE:
        return conclude(sending, undone, SL_DELIVERY_POSTPONED);
    default:
        sl_say("cannot send %s: %s", sending->path, answer->reason);
        return conclude(sending, undone, SL_DELIVERY_IMPOSSIBLE);
    }
}

static sl_delivery send_request(parcel *sending, const sl_vector *request)
{
    sl_courier *courier = sending->courier;
    sl_http_answer answer = {0};
    for (uint32_t retries = 0;; retries++) {
        sl_delivery outcome = attempt(sending, request, &answer);
        if (outcome != SL_DELIVERY_POSTPONED)
            return outcome;
        uint64_t seconds = back_off(courier, answer.retry_after_seconds);
        if (retries == courier->retries || seconds > WAIT_MAX || *courier->is_stopping)
            break;
        sl_say("%s: trying again in %" PRIu64 " s: %s", sending->path, seconds, answer.reason);
        sl_courier_wait(courier, courier->resume_ns);
        if (*courier->is_stopping)
            break;
    }
    sl_say("%s is left for later: %s", sending->path, answer.reason);
    sending->receipt.failures++;
    return conclude(sending, sending->receipt.state, SL_DELIVERY_POSTPONED);
}

static sl_delivery send_export(parcel *sending, sl_export *export)
{
    sl_vector requests = sl_pyroscope_requests(export, sending->courier->tags);
    for (size_t i = 0; i < export->notes.count; i++)
        sl_say("warning: %s: %s", sending->path, sl_export_note(export, i));
    sl_delivery outcome = SL_DELIVERY_SENT;
    while (outcome == SL_DELIVERY_SENT && sending->receipt.accepted < requests.count)
        outcome = send_request(sending, sl_vector_at(&requests, sending->receipt.accepted));
    sl_pyroscope_requests_free(&requests);
    return outcome == SL_DELIVERY_SENT ? conclude(sending, SL_RECEIPT_SENT, outcome) : outcome;
}

/* cp and scp hold no lock, and what they have written so far reads as a file that is cut off. */
static bool may_be_arriving(const sl_process *process, const char *path)
{
    struct stat status;
    if (process->ending != SL_ENDING_CUT || stat(path, &status) != 0)
        return false;
    time_t age = time(NULL) - status.st_ctime;
    return age >= -COPYING_PAUSE_MAX && age <= COPYING_PAUSE_MAX;
}

static sl_delivery check_and_send(parcel *sending, sl_export *export)
{
    const sl_process *process = sl_profile_process(&export->profile, 0);
    sl_piece_id id = {process->run, process->pid, process->start_unix_ns};
    if (sl_piece_id_compare(&id, &sending->receipt.id) != 0)
        return SL_DELIVERY_MOVED;
    if (process->ending == SL_ENDING_RUNNING ||
        (sending->courier->is_watching && may_be_arriving(process, sending->path)))
        return SL_DELIVERY_UNFINISHED;
    return send_export(sending, export);
}

sl_delivery sl_deliver(sl_courier *courier, sl_receipts *receipts, const sl_outbox_file *file)
{
    /* A finished file can be locked still, by a child that was forked while it was open. */
    if (file->is_locked && !file->is_trimmed)
        return SL_DELIVERY_UNFINISHED;
    if (!sl_outbox_file_is_in_place(file))
        return SL_DELIVERY_MOVED;
    parcel sending = {courier, receipts, file->path, *sl_receipts_find(receipts, file->id)};
    /* A file that was first seen in the moment of its birth had no number yet. */
    sending.receipt.number = file->number;
    sl_export export;
    sl_delivery outcome = SL_DELIVERY_MOVED;
    if (sl_export_read(&export,
                       (sl_export_options){.format = &sl_pprof_format, .is_part_of_whole = true},
                       (char *[]){file->path, NULL}))
        outcome = check_and_send(&sending, &export);
    else if (sl_outbox_file_is_in_place(file))
        outcome = conclude(&sending, SL_RECEIPT_REFUSED, SL_DELIVERY_REFUSED);
    sl_export_free(&export);
    return outcome;
}
