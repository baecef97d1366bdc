/* After the heading, a line is
 *
 *   run  pid  start (Unix ns)  piece number  requests accepted  failures  [filter]  state
 *
 * or, for a request that was accepted while an earlier one was not,
 *
 *   run  pid  start (Unix ns)  request  "accepted"
 *
 * Lines are appended, and a piece's last state counts. Now and then a new file takes the name. */
#include "push/receipts.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <unistd.h>

#include "base/os.h"
#include "util/errors.h"

#define HEADING "slotlight push 1\n"
#define ACCEPTED "accepted\n"

enum {
    /* Receipts outlive their files, which may only be away for a while. */
    ABSENT_KEPT = 1000,
    SPARE_LINES = 100,
    PRIVATE = 0600,
};

static const char *const state_names[SL_RECEIPT_STATES] = {
    "waiting\n", "unsure\n", "limited\n", "sent\n", "refused\n", "lost\n", "skipped\n"};

typedef struct {
    sl_piece_id piece;
    uint64_t index;
} request_id;

static bool fail(const char *verb, const char *path)
{
    return SL_FAIL("cannot %s %s, which says what was sent: %s; --state DIR keeps it elsewhere",
                   verb, path, strerror(errno));
}

static void remember(sl_receipts *receipts, sl_receipt receipt)
{
    *(sl_receipt *)sl_entry(&receipts->all, &receipt.id) = receipt;
}

/* ---- Reading ---- */

static bool parse_numbers(char **line, uint64_t *const *fields, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *start = *line;
        *fields[i] = strtoull(start, line, 10);
        if (*line == start || *(*line)++ != ' ')
            return false;
    }
    return true;
}

static bool read_line(sl_receipts *receipts, char *line)
{
    sl_receipt receipt = {0};
    uint64_t fourth = 0;
    if (!parse_numbers(
            &line,
            (uint64_t *[]){&receipt.id.run, &receipt.id.pid, &receipt.id.start_unix_ns, &fourth},
            4))
        return false;
    if (strcmp(line, ACCEPTED) == 0)
        return sl_intern(&receipts->ahead, &(request_id){receipt.id, fourth});
    receipt.number = fourth;
    if (!parse_numbers(&line, (uint64_t *[]){&receipt.accepted, &receipt.failures}, 2) ||
        (*line >= '0' && *line <= '9' && !parse_numbers(&line, (uint64_t *[]){&receipt.filter}, 1)))
        return false;
    for (; receipt.state < SL_RECEIPT_STATES; receipt.state++) {
        if (strcmp(line, state_names[receipt.state]) == 0) {
            remember(receipts, receipt);
            return true;
        }
    }
    return false;
}

/* A last line with no end was never committed. */
static bool read_lines(sl_receipts *receipts, FILE *in)
{
    char *line = NULL;
    size_t capacity = 0;
    size_t number = 1;
    bool is_sound = getline(&line, &capacity, in) > 0 && strcmp(line, HEADING) == 0;
    for (ssize_t size = 0;
         is_sound && (size = getline(&line, &capacity, in)) > 0 && line[size - 1] == '\n'; number++)
        is_sound = read_line(receipts, line);
    free(line);
    if (ferror(in))
        return fail("read", receipts->path);
    return is_sound ||
           SL_FAIL("%s:%zu: this record of what was sent is damaged; delete it to send all again",
                   receipts->path, number);
}

static bool load(sl_receipts *receipts)
{
    FILE *in = fopen(receipts->path, "re");
    if (!in)
        return errno == ENOENT || fail("read", receipts->path);
    bool is_read = read_lines(receipts, in);
    fclose(in);
    return is_read;
}

/* ---- Writing ---- */

static void append(sl_receipts *receipts, const sl_receipt *receipt)
{
    fprintf(receipts->log,
            "%" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " ",
            receipt->id.run, receipt->id.pid, receipt->id.start_unix_ns, receipt->number,
            receipt->accepted, receipt->failures);
    if (receipt->filter)
        fprintf(receipts->log, "%" PRIu64 " ", receipt->filter);
    fputs(state_names[receipt->state], receipts->log);
    receipts->lines++;
}

void sl_receipts_put(sl_receipts *receipts, sl_receipt receipt)
{
    remember(receipts, receipt);
    append(receipts, &receipt);
}

static void append_request(sl_receipts *receipts, const request_id *request)
{
    fprintf(receipts->log, "%" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " " ACCEPTED,
            request->piece.run, request->piece.pid, request->piece.start_unix_ns, request->index);
    receipts->lines++;
}

bool sl_receipts_is_accepted(const sl_receipts *receipts, const sl_receipt *receipt,
                             uint64_t request)
{
    return request < receipt->accepted ||
           sl_table_find(&receipts->ahead, &(request_id){receipt->id, request});
}

bool sl_receipts_has_any_left(const sl_receipts *receipts, const sl_receipt *receipt)
{
    for (uint32_t id = 1; receipt->accepted == 0 && id <= receipts->ahead.count; id++) {
        if (sl_piece_id_compare(sl_table_entry(&receipts->ahead, id), &receipt->id) == 0)
            return true;
    }
    return receipt->accepted > 0 || receipt->state == SL_RECEIPT_UNSURE;
}

void sl_receipts_accept(sl_receipts *receipts, sl_receipt *receipt, uint64_t request)
{
    if (request == receipt->accepted) {
        receipt->accepted++;
    } else {
        request_id id = {receipt->id, request};
        sl_intern(&receipts->ahead, &id);
        append_request(receipts, &id);
    }
    while (sl_receipts_is_accepted(receipts, receipt, receipt->accepted))
        receipt->accepted++;
}

bool sl_receipts_commit(sl_receipts *receipts)
{
    FILE *log = receipts->log;
    return (fflush(log) == 0 && !ferror(log) && fsync(fileno(log)) == 0) ||
           fail("write", receipts->path);
}

/* Not every file system can, and the new name is then as safe as it gets. */
static void sync_folder_of(char *path)
{
    int folder = open(dirname(path), O_RDONLY | O_CLOEXEC);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
}

/* Forgets the requests that their piece's receipt has caught up with, or that have none. */
static void prune_requests(sl_receipts *receipts)
{
    sl_table old = receipts->ahead;
    receipts->ahead = SL_TABLE_OF(request_id, request_id);
    SL_FOR_EACH (const request_id, request, &old.entries) {
        const sl_receipt *receipt = sl_receipts_find(receipts, request->piece);
        if (receipt && request->index >= receipt->accepted)
            sl_intern(&receipts->ahead, request);
    }
    sl_table_free(&old);
}

static bool write_all(sl_receipts *receipts, const char *path)
{
    unlink(path);
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, PRIVATE);
    if (fd < 0)
        return fail("write", receipts->path);
    if (receipts->log)
        fclose(receipts->log);
    receipts->log = sl_need(fdopen(fd, "w"));
    receipts->lines = 0;
    fputs(HEADING, receipts->log);
    SL_FOR_EACH (const sl_receipt, receipt, &receipts->all.entries)
        append(receipts, receipt);
    prune_requests(receipts);
    SL_FOR_EACH (const request_id, request, &receipts->ahead.entries)
        append_request(receipts, request);
    return sl_receipts_commit(receipts);
}

static bool rewrite(sl_receipts *receipts)
{
    char *draft = sl_format("%s.new", receipts->path);
    bool is_done = write_all(receipts, draft) &&
                   (rename(draft, receipts->path) == 0 || fail("write", receipts->path));
    sync_folder_of(draft);
    free(draft);
    return is_done;
}

static int compare_newest_first(const void *left, const void *right)
{
    return sl_ascending(((const sl_piece_id *)right)->start_unix_ns,
                        ((const sl_piece_id *)left)->start_unix_ns);
}

int sl_piece_id_compare(const void *left, const void *right)
{
    const sl_piece_id *one = left;
    const sl_piece_id *other = right;
    if (one->run != other->run)
        return sl_ascending(one->run, other->run);
    return one->pid != other->pid ? sl_ascending(one->pid, other->pid)
                                  : compare_newest_first(other, one);
}

bool sl_receipts_tidy(sl_receipts *receipts, const sl_table *present)
{
    size_t count = receipts->all.count;
    if (receipts->lines <= 2 * (count + receipts->ahead.count) + SPARE_LINES &&
        count <= present->count + ABSENT_KEPT + SPARE_LINES)
        return true;
    sl_table old = receipts->all;
    receipts->all = SL_TABLE_OF(sl_receipt, sl_piece_id);
    sl_vector_sort(&old.entries, compare_newest_first);
    size_t absent = 0;
    SL_FOR_EACH (const sl_receipt, receipt, &old.entries) {
        if (sl_table_find(present, &receipt->id) || absent++ < ABSENT_KEPT)
            remember(receipts, *receipt);
    }
    sl_table_free(&old);
    return rewrite(receipts);
}

/* ---- The whole ---- */

/* The lock has a file of its own, since the other one is replaced. */
static bool lock(sl_receipts *receipts)
{
    char *path = sl_format("%s.lock", receipts->path);
    receipts->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, PRIVATE);
    bool is_ours = receipts->lock >= 0 && sl_os_file_lock(receipts->lock);
    if (receipts->lock < 0)
        fail("write", receipts->path);
    else if (!is_ours)
        sl_say("another slotlight push is sending this folder to this server; it holds %s", path);
    free(path);
    return is_ours;
}

bool sl_receipts_open(sl_receipts *receipts, const char *path)
{
    *receipts = (sl_receipts){.all = SL_TABLE_OF(sl_receipt, sl_piece_id),
                              .ahead = SL_TABLE_OF(request_id, request_id),
                              .path = sl_format("%s", path),
                              .lock = -1};
    return lock(receipts) && load(receipts) && rewrite(receipts);
}

void sl_receipts_close(sl_receipts *receipts)
{
    if (!receipts->path)
        return;
    if (receipts->log)
        fclose(receipts->log);
    if (receipts->lock >= 0)
        close(receipts->lock);
    sl_table_free(&receipts->all);
    sl_table_free(&receipts->ahead);
    free(receipts->path);
}

const sl_receipt *sl_receipts_find(const sl_receipts *receipts, sl_piece_id id)
{
    return sl_table_find_entry(&receipts->all, &id);
}
