#include "push/reconcile.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/message.h"
#include "util/alloc.h"

enum {
    /* A listing can miss a file that is renamed meanwhile, so a loss takes more than one. */
    LOOKS = 3,
    MICROSECONDS_BETWEEN_LOOKS = 50000,
};

typedef struct {
    uint64_t pid;
    uint64_t first; /* pieces' numbers, or 0 for a recording that does not rotate */
    uint64_t last;
    bool is_partial;
} loss;

static const sl_receipt *receipt_at(const sl_outbox *outbox, uint32_t id)
{
    return sl_table_entry(&outbox->receipts.all, id);
}

static bool is_new(const sl_outbox *outbox, const sl_outbox_file *file)
{
    return file->is_wanted && !sl_receipts_find(&outbox->receipts, file->id);
}

static bool has_vanished(const sl_outbox *outbox, const sl_receipt *receipt)
{
    return (receipt->state == SL_RECEIPT_WAITING || receipt->state == SL_RECEIPT_UNSURE ||
            receipt->state == SL_RECEIPT_LIMITED) &&
           !sl_table_find(&outbox->files, &receipt->id);
}

/* Every piece that is there or has a receipt, in order. Only the new ones are wanted. */
static sl_vector list_known(const sl_outbox *outbox)
{
    sl_vector known = SL_VECTOR_OF(sl_outbox_file);
    for (uint32_t id = 1; id <= outbox->files.count; id++) {
        sl_outbox_file file = *(sl_outbox_file *)sl_table_entry(&outbox->files, id);
        file.is_wanted = is_new(outbox, &file);
        sl_need(sl_vector_push(&known, &file));
    }
    for (uint32_t id = 1; id <= outbox->receipts.all.count; id++) {
        sl_outbox_file file = {.id = receipt_at(outbox, id)->id,
                               .number = receipt_at(outbox, id)->number};
        if (!sl_table_find(&outbox->files, &file.id))
            sl_need(sl_vector_push(&known, &file));
    }
    sl_vector_sort(&known, sl_piece_id_compare);
    return known;
}

/* Pieces that came and went unseen leave a gap before a new one. A process that records a second
 * time counts from 1 again. */
static void find_gaps(const sl_outbox *outbox, sl_vector *losses)
{
    sl_vector known = list_known(outbox);
    sl_outbox_file before = {0};
    for (size_t i = 0; i < known.count; i++) {
        const sl_outbox_file *file = sl_vector_at(&known, i);
        bool follows = before.id.run == file->id.run && before.id.pid == file->id.pid &&
                       before.number < file->number;
        uint64_t expected = follows ? before.number + 1 : 1;
        if (file->is_wanted && file->number > expected)
            sl_need(
                sl_vector_push(losses, &(loss){file->id.pid, expected, file->number - 1, false}));
        before = *file;
    }
    sl_vector_free(&known);
}

static void find_losses(const sl_outbox *outbox, sl_vector *losses)
{
    losses->count = 0;
    for (uint32_t id = 1; id <= outbox->receipts.all.count; id++) {
        const sl_receipt *receipt = receipt_at(outbox, id);
        bool is_partial = sl_receipts_has_any_left(&outbox->receipts, receipt);
        if (has_vanished(outbox, receipt))
            sl_need(sl_vector_push(
                losses, &(loss){receipt->id.pid, receipt->number, receipt->number, is_partial}));
    }
    find_gaps(outbox, losses);
}

static void tell(const sl_outbox *outbox, const loss *lost)
{
    char *what = !lost->first ? sl_format("a recording")
                 : lost->first == lost->last
                     ? sl_format("piece %" PRIu64, lost->first)
                     : sl_format("pieces %" PRIu64 " to %" PRIu64, lost->first, lost->last);
    sl_say("warning: %s of pid %" PRIu64 " left %s before being sent%s; --max-disk deletes the "
           "oldest files, sent or not, and a new run moves the last one's to NAME.earlier",
           what, lost->pid, outbox->real_folder, lost->is_partial ? " in full" : "");
    free(what);
}

static bool update_receipts(sl_outbox *outbox)
{
    size_t lines = outbox->receipts.lines;
    for (uint32_t id = 1; id <= outbox->receipts.all.count; id++) {
        sl_receipt lost = *receipt_at(outbox, id);
        lost.state = SL_RECEIPT_LOST;
        if (has_vanished(outbox, receipt_at(outbox, id)))
            sl_receipts_put(&outbox->receipts, lost);
    }
    for (uint32_t id = 1; id <= outbox->files.count; id++) {
        const sl_outbox_file *file = sl_table_entry(&outbox->files, id);
        if (is_new(outbox, file))
            sl_receipts_put(&outbox->receipts,
                            (sl_receipt){.id = file->id, .number = file->number});
    }
    return outbox->receipts.lines == lines || sl_receipts_commit(&outbox->receipts);
}

bool sl_take_stock(sl_outbox *outbox)
{
    sl_vector losses = SL_VECTOR_OF(loss);
    bool is_listed = sl_outbox_scan(outbox);
    find_losses(outbox, &losses);
    for (int look = 1; is_listed && losses.count > 0 && look < LOOKS; look++) {
        usleep(MICROSECONDS_BETWEEN_LOOKS);
        is_listed = sl_outbox_scan_again(outbox);
        find_losses(outbox, &losses);
    }
    for (size_t i = 0; is_listed && i < losses.count; i++)
        tell(outbox, sl_vector_at(&losses, i));
    sl_vector_free(&losses);
    return is_listed && update_receipts(outbox) &&
           sl_receipts_tidy(&outbox->receipts, &outbox->files);
}
