#include "push/pusher.h"

#include <inttypes.h>

#include "base/os.h"
#include "push/piece_filter.h"
#include "push/pyroscope.h"
#include "push/reconcile.h"
#include "push/sender.h"
#include "util/errors.h"

enum {
    NS_BETWEEN_ROUNDS = 1000000000,
    ROUNDS_MAX = 3, /* without --watch, for files that are renamed as it runs */
};

typedef struct {
    sl_source_folder *folder;
    const sl_piece_file *file;
    uint64_t failures;
    bool needs_room; /* for its series */
} pending_piece;

/* What one round found. */
typedef struct {
    size_t refused_before;
    size_t unreadable;
    size_t untried;
    size_t outcomes[SL_DELIVERY_IMPOSSIBLE + 1];
} round_counts;

/* What became of a piece under this command's filters, which takes a reading to find out. */
typedef struct {
    sl_piece_id id;
    sl_delivery outcome;
} verdict;

typedef struct {
    uint64_t run;
    uint64_t start_unix_ns; /* of its first process that was ever seen */
} run_start;

typedef struct {
    const sl_push_options *options;
    sl_sender sender;
    sl_vector folders;
    sl_table verdicts;
    sl_table run_starts;
    bool has_begun;
    size_t sent;
    round_counts last;
} pusher;

static volatile sig_atomic_t is_stopping;

static void stop(SL_UNUSED int number)
{
    is_stopping = true;
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
}

/* ---- One round ---- */

static void list_pending(pusher *push, sl_source_folder *folder, sl_vector *pending)
{
    push->last.unreadable += sl_string_set_count(&folder->unreadable);
    SL_FOR_EACH (const sl_piece_file, file, &folder->files.entries) {
        run_start *first = sl_entry(&push->run_starts, &file->id.run);
        if (!first->start_unix_ns || file->process_start_unix_ns < first->start_unix_ns)
            first->start_unix_ns = file->process_start_unix_ns;
        if (!file->is_wanted)
            continue;
        sl_receipt receipt = *sl_receipts_find(&folder->receipts, file->id);
        if (receipt.state == SL_RECEIPT_REFUSED && !push->has_begun &&
            push->options->retries_refused) {
            receipt.state = SL_RECEIPT_WAITING;
            sl_receipts_put(&folder->receipts, receipt);
        }
        const verdict *known = sl_table_find_entry(&push->verdicts, &file->id);
        if (known)
            push->last.outcomes[known->outcome]++;
        else if (receipt.state == SL_RECEIPT_SENT && !push->options->filter.has_range &&
                 receipt.filter == sl_piece_filter_digest(&push->options->filter))
            push->last.outcomes[SL_DELIVERY_SENT_BEFORE]++;
        else if (receipt.state == SL_RECEIPT_REFUSED)
            push->last.refused_before++;
        else
            sl_append(pending, &(pending_piece){folder, file, receipt.failures,
                                                receipt.state == SL_RECEIPT_LIMITED});
    }
}

/* The oldest first, as the cap takes them. But one that always fails must not hold up the rest. */
static int compare_pending(const void *left, const void *right)
{
    const pending_piece *one = left;
    const pending_piece *other = right;
    int order = sl_ascending(one->failures, other->failures);
    return order ? order : sl_ascending(one->file->id.start_unix_ns, other->file->id.start_unix_ns);
}

static bool may_go_on(const pusher *push)
{
    if (push->last.outcomes[SL_DELIVERY_POSTPONED] || push->last.outcomes[SL_DELIVERY_IMPOSSIBLE])
        return false;
    return push->options->is_watching ? sl_os_monotonic_ns() >= push->sender.server.resume_ns
                                      : !is_stopping;
}

static void send_piece(pusher *push, const pending_piece *next)
{
    const sl_piece_file *file = next->file;
    bool must_wait = next->needs_room && push->options->is_watching && !is_stopping &&
                     sl_os_monotonic_ns() < push->sender.series.resume_ns;
    if (must_wait || !may_go_on(push)) {
        push->last.untried += !file->is_locked;
        return;
    }
    const run_start *first = sl_entry(&push->run_starts, &file->id.run);
    sl_delivery outcome =
        sl_deliver(&push->sender, &next->folder->receipts, file, first->start_unix_ns);
    if (outcome == SL_DELIVERY_SENT_BEFORE || outcome == SL_DELIVERY_SKIPPED ||
        outcome == SL_DELIVERY_OTHER_FILTERS)
        ((verdict *)sl_entry(&push->verdicts, &file->id))->outcome = outcome;
    push->last.outcomes[outcome]++;
    push->sent += outcome == SL_DELIVERY_SENT;
    if (outcome == SL_DELIVERY_LIMITED && push->options->is_watching)
        sl_back_off(&push->sender.series, 0);
    if (outcome == SL_DELIVERY_SENT && next->needs_room)
        push->sender.series = (sl_backoff){0};
    if (outcome == SL_DELIVERY_SENT && !push->options->is_quiet)
        sl_say("sent %s", file->path);
    if (outcome == SL_DELIVERY_UNFINISHED && !push->options->is_watching)
        sl_say("%s is still being written, and is left for later", file->path);
}

/* Returns false if there is no use in another. */
static bool run_round(pusher *push)
{
    push->last = (round_counts){0};
    sl_vector pending = SL_VECTOR_OF(pending_piece);
    bool is_listed = true;
    SL_FOR_EACH (sl_source_folder, folder, &push->folders) {
        is_listed = is_listed && sl_reconcile(folder);
        if (is_listed)
            list_pending(push, folder, &pending);
    }
    if (!push->has_begun && push->last.refused_before > 0)
        sl_say("recordings that were refused before: %zu; --retry-refused sends them again",
               push->last.refused_before);
    push->has_begun = true;
    sl_vector_sort(&pending, compare_pending);
    for (size_t i = 0; is_listed && i < pending.count; i++)
        send_piece(push, sl_vector_at(&pending, i));
    sl_vector_free(&pending);
    return is_listed && !push->last.outcomes[SL_DELIVERY_IMPOSSIBLE];
}

/* ---- The whole ---- */

/* After a signal there is one more round, for a program that was stopped just before us. */
static bool watch(pusher *push)
{
    for (;;) {
        bool is_last = is_stopping;
        if (!run_round(push))
            return false;
        if (is_last)
            return true;
        sl_sender_wait(&push->sender, sl_os_monotonic_ns() + NS_BETWEEN_ROUNDS);
    }
}

static bool run_rounds(pusher *push)
{
    for (int round = 0; round < ROUNDS_MAX; round++) {
        if (!run_round(push))
            return false;
        if (!push->last.outcomes[SL_DELIVERY_MOVED] || !may_go_on(push))
            break;
    }
    return true;
}

/* Series that found no room are offered again after all the files, so that none waits for them. */
static bool run_once(pusher *push)
{
    for (uint32_t retries = 0; run_rounds(push); retries++) {
        if (!push->last.outcomes[SL_DELIVERY_LIMITED] || retries == push->options->retries ||
            !may_go_on(push))
            return true;
        sl_say("trying again in %" PRIu64 " s", sl_back_off(&push->sender.series, 0));
        sl_sender_wait(&push->sender, push->sender.series.resume_ns);
    }
    return false;
}

static bool sum_up(const pusher *push)
{
    const round_counts *last = &push->last;
    const size_t *outcomes = last->outcomes;
    size_t all_sent = outcomes[SL_DELIVERY_SENT_BEFORE] + outcomes[SL_DELIVERY_SENT];
    size_t unsent = last->refused_before + last->unreadable + last->untried +
                    outcomes[SL_DELIVERY_MOVED] + outcomes[SL_DELIVERY_REFUSED] +
                    outcomes[SL_DELIVERY_OTHER_FILTERS] + outcomes[SL_DELIVERY_LIMITED] +
                    outcomes[SL_DELIVERY_POSTPONED];
    bool is_watching = push->options->is_watching;
    if (!is_watching && all_sent + unsent + outcomes[SL_DELIVERY_UNFINISHED] == 0)
        return outcomes[SL_DELIVERY_SKIPPED] || push->options->filter.pid_count
                   ? SL_FAIL("the filters leave nothing of these recordings to send")
                   : SL_FAIL(
                         "there is no recording to send; in a folder, their names end in .slot");
    if (outcomes[SL_DELIVERY_SKIPPED] && !push->options->is_quiet)
        sl_say("recordings that the filters leave nothing of: %zu", outcomes[SL_DELIVERY_SKIPPED]);
    size_t before = all_sent > push->sent && !is_watching ? all_sent - push->sent : 0;
    bool needs_saying = last->untried + outcomes[SL_DELIVERY_MOVED] > 0;
    if (needs_saying || (!push->options->is_quiet && (before > 0 || is_watching)))
        sl_say("%zu sent now, %zu sent before, %zu not sent", push->sent, before, unsent);
    return unsent == 0;
}

static bool open_folders(pusher *push, const sl_vector *paths)
{
    SL_FOR_EACH (char *, path, paths) {
        if (!sl_source_folders_add(&push->folders, *path, push->options->is_watching))
            return false;
    }
    SL_FOR_EACH (sl_source_folder, folder, &push->folders) {
        folder->filter = &push->options->filter;
        if (!sl_source_folder_open(folder, sl_http_destination(push->sender.http),
                                   push->options->state_folder))
            return false;
    }
    return true;
}

bool sl_push(const sl_push_options *options, const sl_vector *paths)
{
    sl_http *http = sl_http_open(options->url, SL_PYROSCOPE_PATH, options->timeout_seconds);
    if (!http)
        return false;
    pusher push = {.options = options,
                   .sender = {.http = http,
                              .tags = &options->tags,
                              .filter = &options->filter,
                              .retries = options->retries,
                              .is_watching = options->is_watching,
                              .is_stopping = &is_stopping},
                   .folders = SL_VECTOR_OF(sl_source_folder),
                   .verdicts = SL_TABLE_OF(verdict, sl_piece_id),
                   .run_starts = SL_TABLE_OF(run_start, uint64_t)};
    signal(SIGINT, stop);
    signal(SIGTERM, stop);
    bool is_fine = open_folders(&push, paths) &&
                   (options->is_watching ? watch(&push) : run_once(&push)) && sum_up(&push);
    sl_source_folders_free(&push.folders);
    sl_table_free(&push.verdicts);
    sl_table_free(&push.run_starts);
    sl_http_close(http);
    return is_fine;
}
