/* What has been sent from one folder to one server, kept in a file that survives kill -9 and a loss
 * of power. One process at a time has it open. */
#ifndef SL_PUSH_RECEIPTS_H
#define SL_PUSH_RECEIPTS_H

#include <stdbool.h>
#include <stdio.h>

#include "base/table.h"

/* A recording or a piece of one, whatever its file is called. */
typedef struct {
    uint64_t run;
    uint64_t pid;
    uint64_t start_unix_ns;
} sl_piece_id;

typedef enum {
    SL_RECEIPT_WAITING,
    SL_RECEIPT_UNSURE,  /* a request has left, and no answer has come */
    SL_RECEIPT_LIMITED, /* all was tried, and the server had no room for some series */
    SL_RECEIPT_SENT,
    SL_RECEIPT_REFUSED,
    SL_RECEIPT_LOST,    /* its file went first, and that has been said */
    SL_RECEIPT_SKIPPED, /* the filters left none of it */
    SL_RECEIPT_STATES,
} sl_receipt_state;

typedef struct {
    sl_piece_id id;
    uint64_t number;   /* of the piece, or 0 */
    uint64_t accepted; /* requests, up to the first that was not */
    uint64_t failures; /* times that it was given up for the moment */
    sl_receipt_state state;
    uint64_t filter; /* a digest of the filters that its requests were made with, or 0 for none */
} sl_receipt;

typedef struct {
    sl_table all;   /* sl_receipt */
    sl_table ahead; /* the requests that were accepted after one that was not */
    char *path;
    int lock;
    FILE *log;
    size_t lines;
} sl_receipts;

/* Reads and locks the file, or makes it. The receipts must be closed even if that fails. */
bool sl_receipts_open(sl_receipts *receipts, const char *path);
void sl_receipts_close(sl_receipts *receipts);

/* A piece's receipt, or NULL. It is valid until the next change. */
const sl_receipt *sl_receipts_find(const sl_receipts *receipts, sl_piece_id id);

/* Adds or replaces a receipt. It is on the disk once `sl_receipts_commit` has returned. */
void sl_receipts_put(sl_receipts *receipts, sl_receipt receipt);
bool sl_receipts_commit(sl_receipts *receipts);

/* Notes that the server has one of the piece's requests. The caller then puts the receipt. */
void sl_receipts_accept(sl_receipts *receipts, sl_receipt *receipt, uint64_t request);
bool sl_receipts_is_accepted(const sl_receipts *receipts, const sl_receipt *receipt,
                             uint64_t request);

/* Whether the server has any of the piece, or may have. */
bool sl_receipts_has_any_left(const sl_receipts *receipts, const sl_receipt *receipt);

/* Keeps the file small. Of the pieces that are not keys of `present`, the oldest are forgotten. */
bool sl_receipts_tidy(sl_receipts *receipts, const sl_table *present);

/* Orders things that start with an sl_piece_id, for qsort: by process, and then by time. */
int sl_piece_id_compare(const void *left, const void *right);

#endif
