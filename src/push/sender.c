#include "push/sender.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <time.h>

#include "base/os.h"
#include "export/pprof.h"
#include "push/piece_filter.h"
#include "push/pyroscope.h"

enum {
    DOUBLINGS_MAX = 6,
    /* Seconds. A longer Retry-After is not waited out here, and none counts for over an hour. */
    WAIT_MAX = 120,
    RETRY_AFTER_MAX = 3600,
    COPYING_PAUSE_MAX = 10,
};

typedef struct {
    sl_sender *sender;
    sl_receipts *receipts;
    const char *path;
    sl_receipt receipt;
    sl_http_answer answer; /* the last */
} upload;

/* In steps, since a signal can come just before a sleep. */
void sl_sender_wait(const sl_sender *sender, uint64_t until_ns)
{
    while (!*sender->is_stopping && sl_os_monotonic_ns() < until_ns)
        nanosleep(&(struct timespec){.tv_nsec = SL_SECOND_NS / 10}, NULL);
}

/* At random in the upper half of 1, 2, 4 ... 64 seconds, so that a fleet does not come back at
 * once. */
uint64_t sl_back_off(sl_backoff *backoff, uint64_t asked_seconds)
{
    unsigned failures = backoff->failures_in_a_row++;
    uint64_t half_ns = SL_SECOND_NS / 2 << sl_lesser_of(failures, DOUBLINGS_MAX);
    uint64_t asked_ns = sl_lesser_of(asked_seconds, RETRY_AFTER_MAX) * SL_SECOND_NS;
    uint64_t wait_ns = sl_greater_of(asked_ns, half_ns) + sl_os_random() % half_ns;
    backoff->resume_ns = sl_os_monotonic_ns() + wait_ns;
    return (wait_ns + SL_SECOND_NS / 2) / SL_SECOND_NS;
}

static bool mark(upload *sending, sl_receipt_state state)
{
    sending->receipt.state = state;
    sl_receipts_put(sending->receipts, sending->receipt);
    return sl_receipts_commit(sending->receipts);
}

static sl_delivery conclude(upload *sending, sl_receipt_state state, sl_delivery outcome)
{
    return mark(sending, state) ? outcome : SL_DELIVERY_IMPOSSIBLE;
}

/* The receipt is written first, so whoever comes after a kill knows that there is a doubt. */
static sl_delivery attempt(upload *sending, const sl_vector *requests, size_t index)
{
    bool is_unsure = sending->receipt.state == SL_RECEIPT_UNSURE;
    if (!mark(sending, SL_RECEIPT_UNSURE))
        return SL_DELIVERY_IMPOSSIBLE;
    if (is_unsure)
        sl_say("warning: %s: a request may have arrived already, and is sent again unchanged",
               sending->path);
    sending->answer = sl_http_post(sending->sender->http, sl_vector_at(requests, index));
    const sl_http_answer *answer = &sending->answer;
    if (sl_pyroscope_is_at_series_limit(answer))
        return conclude(sending, SL_RECEIPT_WAITING, SL_DELIVERY_LIMITED);
    sl_receipt_state undone =
        is_unsure || answer->may_have_arrived ? SL_RECEIPT_UNSURE : SL_RECEIPT_WAITING;
    switch (answer->verdict) {
    case SL_HTTP_ACCEPTED:
        sending->sender->server.failures_in_a_row = 0;
        sl_receipts_accept(sending->receipts, &sending->receipt, index);
        return conclude(sending, SL_RECEIPT_WAITING, SL_DELIVERY_SENT);
    case SL_HTTP_REFUSED:
        return conclude(sending, SL_RECEIPT_WAITING, SL_DELIVERY_REFUSED);
    case SL_HTTP_UNAVAILABLE:
        return conclude(sending, undone, SL_DELIVERY_POSTPONED);
    default:
        sl_say("cannot send %s: %s", sending->path, answer->reason);
        return conclude(sending, undone, SL_DELIVERY_IMPOSSIBLE);
    }
}

static sl_delivery send_request(upload *sending, const sl_vector *requests, size_t index)
{
    sl_sender *sender = sending->sender;
    const sl_http_answer *answer = &sending->answer;
    for (uint32_t retries = 0;; retries++) {
        sl_delivery outcome = attempt(sending, requests, index);
        if (outcome != SL_DELIVERY_POSTPONED)
            return outcome;
        uint64_t seconds = sl_back_off(&sender->server, answer->retry_after_seconds);
        if (retries == sender->retries || seconds > WAIT_MAX || *sender->is_stopping)
            break;
        sl_say("%s: trying again in %" PRIu64 " s: %s", sending->path, seconds, answer->reason);
        sl_sender_wait(sender, sender->server.resume_ns);
        if (*sender->is_stopping)
            break;
    }
    sl_say("%s is left for later: %s", sending->path, answer->reason);
    sending->receipt.failures++;
    return conclude(sending, sending->receipt.state, SL_DELIVERY_POSTPONED);
}

static sl_delivery conclude_unsent(upload *sending, size_t requests, sl_delivery outcome,
                                   const char *reason)
{
    size_t left = 0;
    for (size_t i = 0; i < requests; i++)
        left += !sl_receipts_is_accepted(sending->receipts, &sending->receipt, i);
    if (outcome == SL_DELIVERY_REFUSED) {
        sl_say("%s is refused%s: %s", sending->path, left < requests ? " in part" : "", reason);
        return conclude(sending, SL_RECEIPT_REFUSED, outcome);
    }
    sl_say("%s is left for later, with %zu of its %zu requests unsent: %s", sending->path, left,
           requests, reason);
    sending->receipt.failures++;
    return conclude(sending, SL_RECEIPT_LIMITED, outcome);
}

/* A request that is refused, or whose series find no room, does not hold up the others. But once
 * each has been tried, the first to find no room stands for the rest. */
static sl_delivery send_requests(upload *sending, const sl_vector *requests)
{
    bool were_all_tried = sending->receipt.state == SL_RECEIPT_LIMITED;
    sl_delivery outcome = SL_DELIVERY_SENT;
    sl_http_answer cause = {0};
    for (size_t i = 0; i < requests->count && !(were_all_tried && outcome == SL_DELIVERY_LIMITED);
         i++) {
        if (sl_receipts_is_accepted(sending->receipts, &sending->receipt, i))
            continue;
        sl_delivery own = send_request(sending, requests, i);
        if (own == SL_DELIVERY_POSTPONED || own == SL_DELIVERY_IMPOSSIBLE)
            return own;
        if (own != SL_DELIVERY_SENT && own != outcome && outcome != SL_DELIVERY_LIMITED) {
            outcome = own;
            cause = sending->answer;
        }
    }
    if (outcome == SL_DELIVERY_SENT)
        return conclude(sending, SL_RECEIPT_SENT, outcome);
    return conclude_unsent(sending, requests->count, outcome, cause.reason);
}

static sl_delivery send_export(upload *sending, sl_export *export)
{
    sl_vector requests = sl_pyroscope_requests(export, sending->sender->tags);
    for (size_t i = 0; sending->receipt.state != SL_RECEIPT_LIMITED && i < export->notes.count; i++)
        sl_say("warning: %s: %s", sending->path, sl_export_note(export, i));
    sl_delivery outcome = requests.count == 0 && sending->receipt.filter
                              ? conclude(sending, SL_RECEIPT_SKIPPED, SL_DELIVERY_SKIPPED)
                              : send_requests(sending, &requests);
    sl_pyroscope_requests_free(&requests);
    return outcome;
}

/* cp and scp hold no lock, and what they have written so far reads as a file that is cut off. */
static bool may_be_arriving(const sl_recording *piece, const char *path)
{
    struct stat status;
    if (piece->ending != SL_ENDING_CUT || stat(path, &status) != 0)
        return false;
    time_t age = time(NULL) - status.st_ctime;
    return age >= -COPYING_PAUSE_MAX && age <= COPYING_PAUSE_MAX;
}

static bool is_expected(const upload *sending, sl_piece_id id)
{
    return sl_piece_id_compare(&id, &sending->receipt.id) == 0;
}

static sl_delivery conclude_unread(upload *sending, const sl_piece_file *file)
{
    if (!sl_piece_file_is_in_place(file))
        return SL_DELIVERY_MOVED;
    if (sending->receipt.state == SL_RECEIPT_SENT)
        return SL_DELIVERY_REFUSED;
    return conclude(sending, SL_RECEIPT_REFUSED, SL_DELIVERY_REFUSED);
}

static sl_delivery export_and_send(upload *sending, const sl_piece_file *file, sl_filter filter)
{
    sl_export export;
    sl_export_options options = {.format = &sl_pprof_format,
                                 .more_measures = 1U << SL_MEASURE_NATIVE,
                                 .filter = filter,
                                 .is_part_of_whole = true};
    sl_delivery outcome = SL_DELIVERY_MOVED;
    if (sl_export_read(&export, options, (char *[]){file->path}, 1)) {
        const sl_process *process = sl_profile_process(&export.profile, 0);
        if (is_expected(sending, (sl_piece_id){process->run, process->pid, process->start_unix_ns}))
            outcome = send_export(sending, &export);
    } else {
        outcome = conclude_unread(sending, file);
    }
    sl_export_free(&export);
    return outcome;
}

/* A receipt counts requests, which are the same only under the same filters. */
static sl_delivery send_under(upload *sending, const sl_piece_file *file, sl_filter filter,
                              bool keeps_any)
{
    sl_receipt *receipt = &sending->receipt;
    bool has_any_left = sl_receipts_has_any_left(sending->receipts, receipt);
    uint64_t digest = sl_piece_filter_digest(&filter);
    if (!keeps_any)
        return has_any_left ? SL_DELIVERY_SKIPPED
                            : conclude(sending, SL_RECEIPT_SKIPPED, SL_DELIVERY_SKIPPED);
    if (digest == receipt->filter && receipt->state == SL_RECEIPT_SENT)
        return SL_DELIVERY_SENT_BEFORE;
    if (digest != receipt->filter && has_any_left) {
        sl_say("%s is not sent: it was sent before with %s filters, and the server would count "
               "some of it twice; "
               "to send it all the same, give a new --state DIR and a --tag",
               sending->path, receipt->filter ? "other" : "no");
        return SL_DELIVERY_OTHER_FILTERS;
    }
    if (digest != receipt->filter || receipt->state == SL_RECEIPT_SKIPPED)
        receipt->state = SL_RECEIPT_WAITING;
    receipt->filter = digest;
    return export_and_send(sending, file, filter);
}

sl_delivery sl_deliver(sl_sender *sender, sl_receipts *receipts, const sl_piece_file *file,
                       uint64_t run_start_unix_ns)
{
    /* A finished file can be locked still, by a child that was forked while it was open. */
    if (file->is_locked && !file->is_trimmed)
        return SL_DELIVERY_UNFINISHED;
    if (!sl_piece_file_is_in_place(file))
        return SL_DELIVERY_MOVED;
    upload sending = {sender, receipts, file->path, *sl_receipts_find(receipts, file->id), {0}};
    /* A file that was first seen in the moment of its birth had no number yet. */
    sending.receipt.number = file->number;
    sl_recording piece;
    sl_filter filter = *sender->filter;
    bool is_read = sl_recording_open(&piece, file->path);
    bool is_in_place =
        is_expected(&sending, (sl_piece_id){piece.run, piece.pid, piece.start_unix_ns});
    bool is_unfinished = piece.ending == SL_ENDING_RUNNING ||
                         (sender->is_watching && may_be_arriving(&piece, file->path));
    bool keeps_any = sl_piece_filter_fit(&filter, &piece, run_start_unix_ns);
    sl_recording_free(&piece);
    if (!is_read)
        return conclude_unread(&sending, file);
    if (!is_in_place || is_unfinished)
        return is_in_place ? SL_DELIVERY_UNFINISHED : SL_DELIVERY_MOVED;
    return send_under(&sending, file, filter, keeps_any);
}
