#include "push/reconcile.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/message.h"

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

static bool is_new(const sl_source_folder *folder, const sl_piece_file *file)
{
    return file->is_wanted && !sl_receipts_find(&folder->receipts, file->id);
}

static bool has_vanished(const sl_source_folder *folder, const sl_receipt *receipt)
{
    return (receipt->state == SL_RECEIPT_WAITING || receipt->state == SL_RECEIPT_UNSURE ||
            receipt->state == SL_RECEIPT_LIMITED) &&
           !sl_table_find(&folder->files, &receipt->id);
}

/* Every piece that is there or has a receipt, in order. Only the new ones are wanted. */
static sl_vector list_known(const sl_source_folder *folder)
{
    sl_vector known = SL_VECTOR_OF(sl_piece_file);
    SL_FOR_EACH (const sl_piece_file, file, &folder->files.entries) {
        sl_piece_file *copy = sl_append(&known, file);
        copy->is_wanted = is_new(folder, file);
    }
    SL_FOR_EACH (const sl_receipt, receipt, &folder->receipts.all.entries) {
        if (!sl_table_find(&folder->files, &receipt->id))
            sl_append(&known, &(sl_piece_file){.id = receipt->id, .number = receipt->number});
    }
    sl_vector_sort(&known, sl_piece_id_compare);
    return known;
}

/* Pieces that came and went unseen leave a gap before a new one. A process that records a second
 * time counts from 1 again. */
static void find_gaps(const sl_source_folder *folder, sl_vector *losses)
{
    sl_vector known = list_known(folder);
    sl_piece_file before = {0};
    SL_FOR_EACH (const sl_piece_file, file, &known) {
        bool follows = before.id.run == file->id.run && before.id.pid == file->id.pid &&
                       before.number < file->number;
        uint64_t expected = follows ? before.number + 1 : 1;
        if (file->is_wanted && file->number > expected)
            sl_append(losses, &(loss){file->id.pid, expected, file->number - 1, false});
        before = *file;
    }
    sl_vector_free(&known);
}

static void find_losses(const sl_source_folder *folder, sl_vector *losses)
{
    losses->count = 0;
    SL_FOR_EACH (const sl_receipt, receipt, &folder->receipts.all.entries) {
        bool is_partial = sl_receipts_has_any_left(&folder->receipts, receipt);
        if (has_vanished(folder, receipt))
            sl_append(losses,
                      &(loss){receipt->id.pid, receipt->number, receipt->number, is_partial});
    }
    find_gaps(folder, losses);
}

static void warn_of_loss(const sl_source_folder *folder, const loss *lost)
{
    char *what = !lost->first ? sl_format("a recording")
                 : lost->first == lost->last
                     ? sl_format("piece %" PRIu64, lost->first)
                     : sl_format("pieces %" PRIu64 " to %" PRIu64, lost->first, lost->last);
    sl_say("warning: %s of pid %" PRIu64 " left %s before being sent%s; --max-disk deletes the "
           "oldest files, sent or not, and a new run moves the last one's to NAME.earlier",
           what, lost->pid, folder->real_path, lost->is_partial ? " in full" : "");
    free(what);
}

static bool update_receipts(sl_source_folder *folder)
{
    size_t lines = folder->receipts.lines;
    SL_FOR_EACH (const sl_receipt, receipt, &folder->receipts.all.entries) {
        sl_receipt lost = *receipt;
        lost.state = SL_RECEIPT_LOST;
        if (has_vanished(folder, receipt))
            sl_receipts_put(&folder->receipts, lost);
    }
    SL_FOR_EACH (const sl_piece_file, file, &folder->files.entries) {
        if (is_new(folder, file))
            sl_receipts_put(&folder->receipts,
                            (sl_receipt){.id = file->id, .number = file->number});
    }
    return folder->receipts.lines == lines || sl_receipts_commit(&folder->receipts);
}

bool sl_reconcile(sl_source_folder *folder)
{
    sl_vector losses = SL_VECTOR_OF(loss);
    bool is_listed = sl_source_folder_scan(folder);
    find_losses(folder, &losses);
    for (int look = 1; is_listed && losses.count > 0 && look < LOOKS; look++) {
        usleep(MICROSECONDS_BETWEEN_LOOKS);
        is_listed = sl_source_folder_scan_again(folder);
        find_losses(folder, &losses);
    }
    for (size_t i = 0; is_listed && i < losses.count; i++)
        warn_of_loss(folder, sl_vector_at(&losses, i));
    sl_vector_free(&losses);
    return is_listed && update_receipts(folder) &&
           sl_receipts_tidy(&folder->receipts, &folder->files);
}
